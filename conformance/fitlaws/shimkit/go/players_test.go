package shimkit

import (
	"errors"
	"fmt"
	"os"
	"testing"
)

func whoPlays() Adapter {
	role := func(r struct{ Refuse string }) (string, error) {
		if r.Refuse != "" {
			return "", Refused(errors.New(r.Refuse))
		}
		return fmt.Sprint("player: ", os.Getenv(playerVariable) != ""), nil
	}
	return Adapter{Players: 2, Operations: map[string]Handler{"history": Handle(role), "x": Handle(role)}}
}

func TestMain(m *testing.M) {
	if os.Getenv(playerVariable) != "" {
		whoPlays().Main()
		return
	}
	m.Run()
}

func TestOnlyHistoriesGoToPlayers(t *testing.T) {
	idle := make(pool, 2)
	defer idle.stop()
	requests := []string{
		`{"id":1,"op":"history"}`, `{"id":2,"op":"x"}`, `{"id":3,"op":"history","refuse":"no"}`,
		`{"id":4,"op":"hello","protocol":1}`,
	}
	answers := []string{
		`{"id":1,"result":"player: true"}`, `{"id":2,"result":"player: false"}`,
		`{"id":3,"error":{"type":"refused","message":"no"}}`,
		`{"id":4,"result":{"name":"","operations":["history","x"]}}`,
	}
	respond := idle.beside(whoPlays().responder())
	for i, line := range requests {
		if got := string(respond(readRequest([]byte(line)))); got != answers[i]+"\n" {
			t.Errorf("got %s, want %s", got, answers[i])
		}
	}
}
