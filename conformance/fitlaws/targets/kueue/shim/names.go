package main

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"fitlaws/shimkit"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	namespace  = "default"
	flavor     = "default"
	rootCohort = "all.queues" // No name from legal has a dot.
	domain     = "fitlaws.example/"
)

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

// resource makes an extended resource of every kind but cpu and memory.
func (n names) resource(kind string) corev1.ResourceName {
	if kind == "cpu" || kind == "memory" {
		return corev1.ResourceName(kind)
	}
	return corev1.ResourceName(domain + n.legal(kind))
}

// kind undoes resource.
func (n names) kind(name corev1.ResourceName) string {
	if rest, extended := strings.CutPrefix(string(name), domain); extended {
		return n[rest]
	}
	return string(name)
}

func quantity(amount shimkit.Number) resource.Quantity { return resource.MustParse(amount.String()) }
