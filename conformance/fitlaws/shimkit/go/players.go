package shimkit

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
)

// playerVariable is set in the environment of a copy of the program.
const playerVariable = "FITLAWS_PLAYER"

type player struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

// pool has the players that are idle. One is started when none is.
type pool chan *player

// beside hands histories to the pool, and all other requests to own, one at a time.
func (idle pool) beside(own responder) responder {
	var turn sync.Mutex
	return func(it request) []byte {
		if it.Op == "history" {
			return idle.play(it.line)
		}
		turn.Lock()
		defer turn.Unlock()
		return own(it)
	}
}

func (idle pool) play(line []byte) (answer []byte) {
	var p *player
	var err error
	select {
	case p = <-idle:
	default:
		p, err = startPlayer()
	}
	if err == nil {
		_, err = fmt.Fprintf(p.requests, "%s\n", bytes.TrimSpace(line))
	}
	if err == nil {
		answer, err = p.answers.ReadBytes('\n')
	}
	if err != nil { // If the system took its process down, the adapter goes with it.
		fmt.Fprintln(os.Stderr, "the process that was to play the history gave no answer:", err)
		os.Exit(1)
	}
	idle <- p
	return answer
}

func (idle pool) stop() {
	for len(idle) > 0 {
		p := <-idle
		_ = p.requests.Close()
		_ = p.process.Wait()
	}
}

func startPlayer() (*player, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process := exec.Command(program, os.Args[1:]...)
	process.Stderr, process.Env = os.Stderr, append(os.Environ(), playerVariable+"=1")
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &player{process, requests, bufio.NewReaderSize(answers, bufferSize)}, process.Start()
}
