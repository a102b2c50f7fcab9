package shimkit

import (
	"bytes"
	"encoding/json"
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
	answers  *json.Decoder
}

// pool has the players that are idle. One is started when none is.
type pool chan *player

// sharing gives an adapter that hands its histories to the pool, and answers the rest itself, one at a time.
func (a Adapter) sharing(idle pool) Adapter {
	var turn sync.Mutex
	table := a.handlers()
	delete(table, "hello")
	for op, handler := range table {
		table[op] = func(request []byte) (any, error) {
			if op == "history" {
				return idle.play(request)
			}
			turn.Lock()
			defer turn.Unlock()
			return handler(request)
		}
	}
	a.Workers, a.Operations = cap(idle), table
	return a
}

func (idle pool) play(request []byte) (result any, err error) {
	var p *player
	select {
	case p = <-idle:
	default:
		if p, err = startPlayer(); err != nil {
			return nil, AdapterErrorf("cannot start a player: %v", err)
		}
	}
	defer func() { idle <- p }()
	return p.ask(request)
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
	return &player{process, requests, json.NewDecoder(answers)}, process.Start()
}

func (p *player) ask(request []byte) (any, error) {
	var answer struct {
		Result json.RawMessage
		Error  *failure
	}
	_, err := fmt.Fprintf(p.requests, "%s\n", bytes.TrimSpace(request))
	if err == nil {
		err = p.answers.Decode(&answer)
	}
	if err != nil { // The system took its process down, and the adapter goes with it.
		fmt.Fprintln(os.Stderr, "the process that played the history ended:", err)
		os.Exit(1)
	}
	if answer.Error != nil {
		return nil, answer.Error
	}
	return answer.Result, nil
}
