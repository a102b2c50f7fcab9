package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/common"

	"fitlaws/shimkit"
)

// YuniKorn keeps a second tree of usage for each user. With this setting, a queue's limit is put on the one
// user of all tasks, so that the second tree must enforce it.
var limitsOnUser = os.Getenv("FITLAWS_YUNIKORN_LIMITS") == "user"

type tree struct {
	queues []shimkit.Queue // none in a history without quotas
	kinds  []string        // all that the history's tasks ask for
}

func newTree(events []shimkit.Step) tree {
	kinds := shimkit.Counts{}
	for _, event := range events {
		maps.Copy(kinds, event.Reservation)
		for _, task := range append(event.Gang.Tasks, event.TaskSpec) {
			maps.Copy(kinds, task.Reservation)
		}
	}
	return tree{kinds: shimkit.Keys(kinds)}
}

// name is by position, as YuniKorn ignores case in a queue's name and allows few characters.
func (t tree) name(id string) string {
	return fmt.Sprintf("q%d-", slices.IndexFunc(t.queues, func(queue shimkit.Queue) bool { return queue.ID == id }))
}

func (t tree) path(id string) string {
	for _, queue := range t.queues {
		if queue.ID == id && queue.Parent == "" {
			return "root." + t.name(id)
		} else if queue.ID == id {
			return t.path(queue.Parent) + "." + t.name(id)
		}
	}
	return "root.default"
}

type object = map[string]any

// configuration is queues.yaml, in the part of YAML that is JSON.
func (t tree) configuration() string {
	root := object{"name": "root", "submitacl": "*", "queues": append(t.children("", false), object{"name": "default"})}
	text, err := json.Marshal(object{"partitions": []object{{"name": "default", "queues": []object{root}}}})
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (t tree) children(parent string, belowGuarantee bool) (children []object) {
	for _, queue := range t.queues {
		if queue.Parent != parent {
			continue
		}
		guarantee := t.guarantee(queue, belowGuarantee)
		amounts := object{"guaranteed": guarantee}
		child := object{"name": t.name(queue.ID), "resources": amounts, "queues": t.children(queue.ID, guarantee != nil)}
		if !limitsOnUser {
			amounts["max"] = quantities(queue.Limit)
		} else if len(queue.Limit) > 0 {
			// YuniKorn refuses a user's limit that is 0 in every kind.
			limit := quantities(queue.Limit)
			limit[pods] = fmt.Sprint(manyPods)
			child["limits"] = []object{{"users": []string{user}, "maxresources": limit}}
		}
		children = append(children, child)
	}
	return children
}

// guarantee spells out what is guaranteed 0. To YuniKorn, a kind that a guarantee leaves out is no bar to
// preempting, and a queue whose guarantee has nothing above 0 shares in its parent's.
func (t tree) guarantee(queue shimkit.Queue, belowGuarantee bool) map[string]string {
	amounts, some := shimkit.Counts{}, false
	for _, kind := range t.kinds {
		amounts[kind] = shimkit.Int(0)
	}
	for kind, amount := range queue.Guarantee {
		amounts[kind], some = amount, some || amount.Int64() > 0
	}
	if !some && !belowGuarantee {
		return nil
	}
	result := quantities(amounts)
	if !some {
		result["unused-"+t.name(queue.ID)] = "1"
	}
	return result
}

func quantities(amounts shimkit.Counts) map[string]string {
	result := map[string]string{}
	for kind, amount := range amounts {
		name := resourceName(kind)
		result[name] = fmt.Sprint(amount.Int64())
		if name == common.CPU {
			result[name] += "m"
		}
	}
	return result
}
