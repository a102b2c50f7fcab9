package shimkit

import (
	"encoding/json"
	"math"
	"testing"
)

func read(t *testing.T, text string) Number {
	t.Helper()
	var number Number
	if err := json.Unmarshal([]byte(text), &number); err != nil {
		t.Fatal(err)
	}
	return number
}

func TestNumbersKeepTheirExactValue(t *testing.T) {
	for text, want := range map[string]string{
		"0":                       "0",
		"-0.0":                    "0",
		"2.50":                    "2.5",
		"1e-05":                   "0.00001",
		"1E3":                     "1000",
		"9007199254740993":        "9007199254740993",
		"9223372036854775808":     "9223372036854775808",
		"9223372036854775.807":    "9223372036854775.807",
		"0.100000000000000000001": "0.100000000000000000001",
	} {
		got, err := json.Marshal(read(t, text))
		if err != nil || string(got) != want {
			t.Errorf("%s came back as %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestWhatIsNotANumberIsAnError(t *testing.T) {
	for _, text := range []string{`"1"`, "true", "null", "{}", "1e999999999"} {
		var number Number
		if json.Unmarshal([]byte(text), &number) == nil {
			t.Errorf("%s was read as %s", text, number)
		}
	}
}

func TestConversions(t *testing.T) {
	largest := read(t, "9223372036854775.807")
	if got := largest.Scaled(3); got != math.MaxInt64 {
		t.Errorf("Scaled gave %d", got)
	}
	if got := FromScaled(math.MaxInt64, 3); got != largest {
		t.Errorf("FromScaled gave %s", got)
	}
	if got := read(t, "4.0").Int64(); got != 4 {
		t.Errorf("Int64 gave %d", got)
	}
	tenth := read(t, "0.1")
	if got := FromFloat(tenth.Float64() + 0.2); got.String() != "0.30000000000000004" {
		t.Errorf("FromFloat hid the rounding: %s", got)
	}
	if got := tenth.Rat().String(); got != "1/10" {
		t.Errorf("Rat gave %s", got)
	}
	if FromScaled(0, 3) != (Number{}) || FromScaled(2000, 3) != Int(2) {
		t.Error("equal numbers are not ==")
	}
}

func TestLossyConversionsBlameTheAdapterAndNaNTheSystem(t *testing.T) {
	for name, c := range map[string]struct {
		convert func()
		want    string
	}{
		"fraction":   {func() { read(t, "0.5").Int64() }, "adapter"},
		"too large":  {func() { read(t, "9223372036854775808").Int64() }, "adapter"},
		"too fine":   {func() { read(t, "0.0005").Scaled(3) }, "adapter"},
		"overflow":   {func() { Int(math.MaxInt64).Scaled(1) }, "adapter"},
		"not finite": {func() { FromFloat(math.NaN()) }, "crash"},
	} {
		_, err := call(func([]byte) (any, error) { c.convert(); return nil, nil }, nil)
		if err == nil || classify(err).Type != c.want {
			t.Errorf("%s: got %v, want a failure of type %s", name, err, c.want)
		}
	}
}
