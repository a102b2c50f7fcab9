package shimkit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime/coverage"
)

// This file reads what runtime/coverage writes. Go's own reader is internal to its tools, and starting
// `go tool covdata` for each request would take a hundred times as long as the request.

const (
	formatVersion = 1
	// The sizes of the headers, in bytes.
	metaHeader, packageHeader, countersHeader, segmentHeader = 56, 44, 32, 16
)

var order = binary.LittleEndian

// function is one function of an instrumented package. Each of its blocks has a counter.
type function struct {
	name, file string
	blocks     []block
}

type block struct{ first, column, last int }

// numbers is a stream of ULEB128 numbers and of strings that follow their lengths.
type numbers []byte

func (n *numbers) next() int {
	value, size := binary.Uvarint(*n)
	*n = (*n)[size:]
	return int(value)
}

func (n *numbers) texts() []string {
	texts := make([]string, n.next())
	for i := range texts {
		size := n.next()
		texts[i], *n = string((*n)[:size]), (*n)[size:]
	}
	return texts
}

// readFunctions gives the functions of each package, in the order by which counters name them.
func readFunctions() ([][]function, error) {
	var buffer bytes.Buffer
	if err := coverage.WriteMeta(&buffer); err != nil {
		return nil, err
	}
	data := buffer.Bytes()
	if version := order.Uint32(data[4:]); version != formatVersion {
		return nil, fmt.Errorf("this Go writes coverage in format %d, and the kit reads %d", version, formatVersion)
	}
	packages := make([][]function, order.Uint64(data[16:]))
	for p := range packages {
		own := data[order.Uint64(data[metaHeader+8*p:]):]
		packages[p] = make([]function, order.Uint32(own[packageHeader-4:]))
		table := numbers(own[packageHeader+4*len(packages[p]):])
		texts := table.texts()
		for f := range packages[p] {
			stream := numbers(own[order.Uint32(own[packageHeader+4*f:]):])
			blocks := make([]block, stream.next())
			packages[p][f] = function{texts[stream.next()], texts[stream.next()], blocks}
			for b := range blocks {
				blocks[b] = block{stream.next(), stream.next(), stream.next()}
				stream.next() // the last column
				stream.next() // the number of statements
			}
		}
	}
	return packages, nil
}

// readCounters visits each function that has run since the counters were cleared.
func readCounters(visit func(pkg, function int, counts []int)) error {
	var buffer bytes.Buffer
	if err := coverage.WriteCounters(&buffer); err != nil {
		return err
	}
	segment := buffer.Bytes()[countersHeader:]
	stream := numbers(segment[segmentHeader+order.Uint32(segment[8:])+order.Uint32(segment[12:]):])
	for range order.Uint64(segment) {
		counts := make([]int, stream.next())
		pkg, function := stream.next(), stream.next()
		for i := range counts {
			counts[i] = stream.next()
		}
		visit(pkg, function, counts)
	}
	return nil
}
