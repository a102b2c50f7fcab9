package shimkit

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Number is an exact decimal. Its zero value is 0, and equal numbers are ==.
//
// A conversion that would lose something ends the request with an adapter error instead, because it means
// that the dialect allows more than the adapter can pass on.
type Number struct {
	text string // plain decimal with no exponent and no trailing zeros; empty for 0
}

// maxExponent is beyond any float64, and keeps a short literal from unfolding into megabytes.
const maxExponent = 400

// Int is the Number for an integer.
func Int(value int64) Number {
	if value == 0 {
		return Number{}
	}
	return Number{strconv.FormatInt(value, 10)}
}

// FromScaled undoes Scaled: FromScaled(1500, 3) is 1.5.
func FromScaled(value int64, places int) Number {
	return mustParse(fmt.Sprintf("%de%d", value, -places))
}

// FromFloat is the shortest decimal that reads back as value.
func FromFloat(value float64) Number {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		panic(fmt.Errorf("the system gave the amount %v", value))
	}
	return mustParse(strconv.FormatFloat(value, 'f', -1, 64))
}

// String is the number in plain decimal notation, such as "0.001".
func (n Number) String() string {
	if n.text == "" {
		return "0"
	}
	return n.text
}

// Int64 is the number, which must be an integer in range.
func (n Number) Int64() int64 {
	value, err := strconv.ParseInt(n.String(), 10, 64)
	if err != nil {
		panic(AdapterErrorf("%s is not a 64-bit integer", n))
	}
	return value
}

// Scaled is the number times 10^places, which must be an integer in range: 1.5 at 3 places is 1500.
func (n Number) Scaled(places int) int64 {
	return mustParse(fmt.Sprintf("%se%d", n, places)).Int64()
}

// Float64 is the nearest float, which is what a user who typed the number would hand to the system.
func (n Number) Float64() float64 {
	value, err := strconv.ParseFloat(n.String(), 64)
	if err != nil {
		panic(AdapterErrorf("%s does not fit a float", n))
	}
	return value
}

// Rat is the number's exact value.
func (n Number) Rat() *big.Rat {
	value, _ := new(big.Rat).SetString(n.String())
	return value
}

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(data []byte) (err error) {
	*n, err = parse(string(data))
	return err
}

func parse(text string) (Number, error) {
	if value, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Int(value), nil
	}
	if _, tail, found := strings.Cut(strings.ToLower(text), "e"); found {
		exponent, err := strconv.Atoi(tail)
		if err != nil || exponent > maxExponent || exponent < -maxExponent {
			return Number{}, fmt.Errorf("%s is not a usable number", text)
		}
	}
	value, ok := new(big.Rat).SetString(text)
	if !ok {
		return Number{}, fmt.Errorf("%s is not a number", text)
	}
	if value.Sign() == 0 {
		return Number{}, nil
	}
	places, _ := value.FloatPrec()
	return Number{value.FloatString(places)}, nil
}

func mustParse(text string) Number {
	number, err := parse(text)
	if err != nil {
		panic(AdapterErrorf("%v", err))
	}
	return number
}
