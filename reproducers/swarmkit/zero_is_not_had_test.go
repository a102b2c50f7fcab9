package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api/genericresource"
)

func TestZeroIsNotHad(t *testing.T) {
	if !genericresource.HasResource(genericresource.NewDiscrete("gpu", 0), nil) {
		t.Error("FAULT: an empty list, which is how SwarmKit writes that none is left, lacks gpu=0")
	}
}
