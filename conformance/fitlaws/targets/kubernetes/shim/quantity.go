package main

import "k8s.io/apimachinery/pkg/api/resource"

type quantityRequest struct {
	Texts  []string
	Places int32
}

type quantityResult struct {
	Counts  []*int64  `json:"counts"`
	Printed []*string `json:"printed"`
	Sum     int64     `json:"sum"`
}

func quantity(request quantityRequest) (quantityResult, error) {
	scale := resource.Scale(-request.Places)
	result := quantityResult{
		Counts:  make([]*int64, len(request.Texts)),
		Printed: make([]*string, len(request.Texts)),
	}
	var sum resource.Quantity
	for i, text := range request.Texts {
		parsed, err := resource.ParseQuantity(text)
		if err != nil {
			continue
		}
		count, printed := parsed.ScaledValue(scale), parsed.String()
		result.Counts[i], result.Printed[i] = &count, &printed
		sum.Add(parsed)
	}
	result.Sum = sum.ScaledValue(scale)
	return result, nil
}
