package shimkit

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
)

const bufferSize = 1 << 16

// Main serves standard input and output until the input ends. Whatever the system prints through
// os.Stdout from then on goes to standard error, where it cannot be taken for an answer.
func (a Adapter) Main() {
	answers := os.Stdout
	os.Stdout = os.Stderr
	respond, workers := a.responder(), a.Workers
	if a.Players > 1 && os.Getenv(playerVariable) == "" {
		idle := make(pool, a.Players)
		defer idle.stop()
		respond, workers = idle.beside(respond), a.Players
	}
	if err := serve(os.Stdin, answers, respond, workers); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", a.Name, err)
		os.Exit(1)
	}
}

// Serve answers each line of in, in order, and returns when in ends or out fails.
func (a Adapter) Serve(in io.Reader, out io.Writer) error {
	return serve(in, out, a.responder(), a.Workers)
}

func serve(in io.Reader, out io.Writer, respond responder, workers int) error {
	workers = max(workers, 1)
	type job struct {
		line   []byte
		answer chan []byte
	}
	jobs := make(chan job, workers)
	queue := make(chan chan []byte, 4*workers+64) // answers to come, oldest first
	abandoned := make(chan struct{})
	defer close(abandoned)

	for range workers {
		go func() {
			for next := range jobs {
				next.answer <- respond(readRequest(next.line))
			}
		}()
	}
	var readErr error
	go func() {
		defer close(queue)
		defer close(jobs)
		readErr = eachLine(in, func(line []byte) bool {
			answer := make(chan []byte, 1)
			select {
			case queue <- answer:
				jobs <- job{line, answer}
				return true
			case <-abandoned:
				return false
			}
		})
	}()

	if err := writeAnswers(queue, bufio.NewWriterSize(out, bufferSize)); err != nil {
		return err
	}
	return readErr
}

// eachLine visits the lines that are not blank, however long, until visit returns false.
func eachLine(in io.Reader, visit func([]byte) bool) error {
	reader := bufio.NewReaderSize(in, bufferSize)
	for {
		line, err := reader.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 && !visit(line) {
			return nil
		}
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func writeAnswers(queue <-chan chan []byte, out *bufio.Writer) error {
	for {
		answer, open, err := receive(queue, out)
		if err != nil {
			return err
		}
		if !open {
			return out.Flush()
		}
		line, _, err := receive(answer, out)
		if err != nil {
			return err
		}
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
}

// receive takes the next value, and flushes first if it has to wait: no answer sits in the buffer while
// fitlaws waits for it.
func receive[T any](from <-chan T, out *bufio.Writer) (value T, open bool, err error) {
	select {
	case value, open = <-from:
	default:
		if err = out.Flush(); err == nil {
			value, open = <-from
		}
	}
	return value, open, err
}
