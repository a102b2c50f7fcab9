package shimkit

import (
	"runtime/coverage"
	"slices"
	"strings"
	"sync"
)

// lines says how often each line of each file ran.
type lines map[string]map[int]int

// meter measures the requests of a program that was built with `-cover -covermode=atomic`.
type meter struct {
	sync.RWMutex // The counters are the whole program's, so a measured request runs alone.
	packages     [][]function
	// owners gives, for each function, the block whose count each of its lines takes.
	owners [][]map[int]int
}

// ownMeter is nil in any other program.
var ownMeter = sync.OnceValue(func() *meter {
	packages, err := readFunctions()
	if err != nil || coverage.ClearCounters() != nil {
		return nil
	}
	m := &meter{packages: packages, owners: make([][]map[int]int, len(packages))}
	for p, functions := range packages {
		m.owners[p] = make([]map[int]int, len(functions))
		for f, it := range functions {
			if !strings.HasPrefix(it.file, "fitlaws/") { // the kit, or a bundled shim
				m.owners[p][f] = ownersOf(it.blocks)
			}
		}
	}
	return m
})

// ownersOf gives a line that several blocks touch to the one that began first. So the line of an `if`
// counts how often the condition was tested, and not how often it held.
func ownersOf(blocks []block) map[int]int {
	owners := map[int]int{}
	for b, it := range blocks {
		for line := it.first; line <= it.last; line++ {
			other, taken := owners[line]
			if !taken || slices.Compare([]int{it.first, it.column}, []int{blocks[other].first, blocks[other].column}) < 0 {
				owners[line] = b
			}
		}
	}
	return owners
}

func (m *meter) measure(run func()) (lines, error) {
	m.Lock()
	defer m.Unlock()
	if err := coverage.ClearCounters(); err != nil {
		return nil, err
	}
	run()
	ran := lines{}
	return ran, readCounters(func(p, f int, counts []int) {
		file := m.packages[p][f].file
		for line, b := range m.owners[p][f] {
			if counts[b] == 0 {
				continue
			}
			if ran[file] == nil {
				ran[file] = map[int]int{}
			}
			ran[file][line] = counts[b]
		}
	})
}

// functions answers the request of that name.
func (m *meter) functions([]byte) (any, error) {
	type listed struct {
		Name  string `json:"name"`
		Lines []int  `json:"lines"`
	}
	files := map[string][]listed{}
	for p, functions := range m.packages {
		for f, it := range functions {
			own := listed{Name: strings.TrimPrefix(it.name, "*")}
			for line := range m.owners[p][f] {
				own.Lines = append(own.Lines, line)
			}
			if slices.Sort(own.Lines); own.Lines != nil {
				files[it.file] = append(files[it.file], own)
			}
		}
	}
	return files, nil
}
