package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api/genericresource"
)

func TestEmptyHalfIsAccepted(t *testing.T) {
	for _, term := range []string{"gpu=", "=1"} {
		if parsed, err := genericresource.Parse([]string{term}); err == nil {
			t.Errorf("FAULT: %q is read as %v", term, parsed)
		}
	}
}
