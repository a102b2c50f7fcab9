// An adapter in Go, for a system that only counts. Run: fitlaws check "cmd:go -C examples/go run ."
package main

import "fitlaws/shimkit"

const dialect = `{"named": false, "sources": {"named": "fits compares numbers only"}}`

// fits stands in for the system's own code.
func fits(want, free map[string]int64) bool {
	for kind, amount := range want {
		if amount > free[kind] {
			return false
		}
	}
	return true
}

func counts(resources shimkit.Resources) map[string]int64 {
	result := map[string]int64{}
	for kind, amount := range resources {
		result[kind] = amount.Number.Int64()
	}
	return result
}

func main() {
	shimkit.Adapter{
		Name:    "go-example",
		Dialect: []byte(dialect),
		HasResource: func(want, available shimkit.Resources) (bool, error) {
			return fits(counts(want), counts(available)), nil
		},
	}.Main()
}
