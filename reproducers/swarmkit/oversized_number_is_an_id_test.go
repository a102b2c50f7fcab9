package swarmkit

import (
	"testing"

	"github.com/moby/swarmkit/v2/api/genericresource"
)

func TestOversizedNumberIsAnId(t *testing.T) {
	if parsed, err := genericresource.Parse([]string{"vram=9223372036854775808"}); err == nil {
		t.Errorf("FAULT: 2^63 is read as %v", parsed)
	}
}
