package shimkit

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Oversized is a System whose dialect has `oversized`. It is asked after each Observe.
type Oversized interface {
	// Oversized gives the tasks that were turned down, and the new reservation of each that was made smaller.
	Oversized() (rejected []string, clamped map[string]Counts)
}

// observer is a System or a Scheduler.
type observer interface {
	Observe() (Observation, error)
}

// Play answers history on a Scheduler that newScheduler makes, as NewScheduler does. A handler in Operations
// can call it when the whole history must run inside something, such as virtual time.
func (a Adapter) Play(steps []Step, newScheduler func() (Scheduler, error)) (any, error) {
	return a.play(steps, func() (observer, error) { return newScheduler() })
}

func (a Adapter) play(events []Step, newSystem func() (observer, error)) (observations []map[string]any, err error) {
	system, err := newSystem()
	if err != nil {
		return nil, err
	}
	if system == nil {
		return nil, AdapterErrorf("NewSystem returned neither a system nor an error")
	}
	defer func() {
		if closed := closeSystem(system); err == nil { // The first failure is the one to report.
			err = closed
		}
	}()
	if err := a.require(system, Singles(events...)); err != nil {
		return nil, err
	}
	for _, step := range events {
		for _, event := range Singles(step) {
			if err := methods[event.Kind].call(system, event); err != nil {
				return nil, err
			}
		}
		observation, err := system.Observe()
		if err != nil {
			return nil, err
		}
		if bundled() {
			if err := checkSense([]Observation{observation}); err != nil {
				return nil, err
			}
		}
		fields := observation.clone().fields()
		if strict, ok := system.(Oversized); ok {
			rejected, clamped := strict.Oversized()
			if len(rejected) > 0 {
				fields["rejected"] = slices.Clone(rejected)
			}
			if len(clamped) > 0 {
				copied := map[string]Counts{}
				for task, reservation := range clamped {
					copied[task] = maps.Clone(reservation)
				}
				fields["clamped"] = copied
			}
		}
		if preempting, ok := system.(Preempting); ok {
			if preempted := preempting.Preempted(); len(preempted) > 0 {
				fields["preempted"] = slices.Clone(preempted)
			}
		}
		observations = append(observations, fields)
	}
	return orEmpty(observations), nil
}

func closeSystem(system observer) error {
	switch it := system.(type) {
	case io.Closer:
		return it.Close()
	case interface{ Close() }:
		it.Close()
	}
	return nil
}

// require says all that is missing at once, whichever events this history has.
func (a Adapter) require(system observer, events []Step) error {
	advice, choices := "", a.historyChoices()
	var declared []string
	_ = json.Unmarshal(choices["disturbances"], &declared)
	for _, kind := range Keys(methods) {
		method := methods[kind]
		allowed, instead := !method.optIn, fmt.Sprintf("declare %q: %s in the dialect", method.choice, method.off)
		if value := string(choices[method.choice]); value != "" {
			allowed = value != method.off
		}
		if kind == "remove" && string(choices["nodes"]) == "false" {
			allowed = false
		}
		if method.disturbances != nil {
			allowed = slices.ContainsFunc(declared, func(it string) bool { return slices.Contains(method.disturbances, it) })
			instead = "declare none of " + strings.Join(method.disturbances, ", ") + " in the dialect's disturbances"
		}
		sent := slices.ContainsFunc(events, func(event Step) bool { return event.Kind == kind })
		if (allowed || sent) && !method.has(system) {
			advice += fmt.Sprintf("\n  add %s, or %s%s", method.signature, instead, nearMiss(system, kind))
		}
	}
	var preemption []string
	_ = json.Unmarshal(choices["preemption"], &preemption)
	if _, ok := system.(Preempting); len(preemption) > 0 && !ok {
		advice += "\n  add Preempted() []string, or declare no preemption in the dialect"
	}
	if advice != "" {
		return AdapterErrorf("the %T from NewSystem lacks methods:%s", system, advice)
	}
	return nil
}

func nearMiss(system observer, kind string) string {
	for i, it := 0, reflect.TypeOf(system); i < it.NumMethod(); i++ {
		if name := it.Method(i).Name; strings.Contains(strings.ToLower(name), kind) {
			return fmt.Sprintf("; is %s meant to be it?", name)
		}
	}
	return ""
}

// historyChoices ignores errors, as fitlaws rejects a malformed dialect before it sends a history.
func (a Adapter) historyChoices() map[string]json.RawMessage {
	var general map[string]json.RawMessage
	var overrides struct{ History map[string]json.RawMessage }
	_ = json.Unmarshal(a.Dialect, &general)
	_ = json.Unmarshal(general["per_operation"], &overrides)
	choices := map[string]json.RawMessage{}
	for _, layer := range []map[string]json.RawMessage{general, overrides.History} {
		for choice, value := range layer {
			if string(value) != "null" {
				choices[choice] = value
			}
		}
	}
	return choices
}
