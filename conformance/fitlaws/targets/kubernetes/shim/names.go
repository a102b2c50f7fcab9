package main

import (
	"crypto/sha256"
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

const domain = "fitlaws.example"

// names gives the protocol's texts spellings that Kubernetes allows, and remembers the way back.
type names map[string]string

func (n names) legal(text string) string {
	name := text
	if len(text) > 20 || len(validation.IsDNS1123Label(text)) > 0 {
		name = fmt.Sprintf("x%.12x", sha256.Sum256([]byte(text))) // longer than any text that is kept
	}
	n[name] = text
	return name
}

// label keeps what it can of a label's key or value, upper case included.
func (n names) label(text string) string {
	if text != "" && len(validation.IsValidLabelValue(text)) == 0 {
		return text
	}
	return n.legal(text)
}

// resource makes an extended resource of every kind but cpu and memory.
func (n names) resource(kind string) v1.ResourceName {
	if kind == "cpu" || kind == "memory" {
		return v1.ResourceName(kind)
	}
	return v1.ResourceName(domain + "/" + n.legal(kind))
}

// kind undoes resource.
func (n names) kind(name v1.ResourceName) string {
	if rest, extended := strings.CutPrefix(string(name), domain+"/"); extended {
		return n[rest]
	}
	return string(name)
}
