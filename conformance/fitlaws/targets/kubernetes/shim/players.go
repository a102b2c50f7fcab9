package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"fitlaws/shimkit"
)

// One process can play only one history at a time: feature gates, math/rand and panic handlers are global, and
// a second thread would make the scheduler's races fall at random. So the adapter hands histories to copies of
// itself, which it starts when they are first needed.
const (
	players        = 2
	playerArgument = "player"
)

type player struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

// pool has the players that are idle, and room for one for each of the adapter's Workers.
type pool chan *player

func (idle pool) history(request []byte) (any, error) {
	var p *player
	select {
	case p = <-idle:
	default:
		p = startPlayer()
	}
	defer func() { idle <- p }()
	return p.ask(request)
}

func (idle pool) stop() {
	for len(idle) > 0 {
		p := <-idle
		check(errors.Join(p.requests.Close(), p.process.Wait()))
	}
}

func startPlayer() *player {
	process := exec.Command(must(os.Executable()), playerArgument)
	process.Stderr = os.Stderr
	p := &player{process, must(process.StdinPipe()), json.NewDecoder(must(process.StdoutPipe()))}
	check(process.Start())
	return p
}

func (p *player) ask(request []byte) (any, error) {
	var answer struct {
		Result json.RawMessage
		Error  *struct{ Type, Message string }
	}
	_, err := fmt.Fprintf(p.requests, "%s\n", bytes.TrimSpace(request))
	if err == nil {
		err = p.answers.Decode(&answer)
	}
	switch {
	case err != nil: // The scheduler took its process down, and the adapter goes with it.
		fmt.Fprintln(os.Stderr, "the process that played the history ended:", err)
		os.Exit(1)
	case answer.Error != nil && answer.Error.Type == "adapter":
		return nil, shimkit.AdapterErrorf("%s", answer.Error.Message)
	case answer.Error != nil:
		return nil, errors.New(answer.Error.Message)
	}
	return answer.Result, nil
}
