package main

import (
	"github.com/apache/yunikorn-core/pkg/common/resources"

	"fitlaws/shimkit"
)

type quantityRequest struct {
	Texts  []string
	Places int
}

type quantityResult struct {
	Counts []*int64 `json:"counts"` // nil for a text that is refused
	Sum    int64    `json:"sum"`
}

// quantity reads amounts as a queue's configuration does, and adds them up as resources.
func quantity(request quantityRequest) (quantityResult, error) {
	parsers := map[int]func(string) (resources.Quantity, error){0: resources.ParseQuantity, 3: resources.ParseVCore}
	parse := parsers[request.Places]
	if parse == nil {
		return quantityResult{}, shimkit.AdapterErrorf("YuniKorn does not count to %d places", request.Places)
	}
	result := quantityResult{Counts: make([]*int64, len(request.Texts))}
	sum := resources.NewResource()
	for i, text := range request.Texts {
		amount, err := parse(text)
		if err != nil {
			continue
		}
		count := int64(amount)
		result.Counts[i] = &count
		sum.AddTo(resources.NewResourceFromMap(map[string]resources.Quantity{"amount": amount}))
	}
	result.Sum = int64(sum.Resources["amount"])
	return result, nil
}
