package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/apache/yunikorn-scheduler-interface/lib/go/common"

	"fitlaws/shimkit"
)

// YuniKorn keeps a second tree of usage for each user. With this setting, a queue's limit is put on the one
// user of all tasks, so that the second tree must enforce it.
var limitsOnUser = os.Getenv("FITLAWS_YUNIKORN_LIMITS") == "user"

// tree is a history's queues, parents first. It is empty in a history without quotas.
type tree []shimkit.Queue

// name is by position, as YuniKorn ignores case in a queue's name and allows few characters.
func (t tree) name(id string) string {
	return fmt.Sprintf("q%d-", slices.IndexFunc(t, func(queue shimkit.Queue) bool { return queue.ID == id }))
}

func (t tree) path(id string) string {
	for _, queue := range t {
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
	root := object{"name": "root", "submitacl": "*", "queues": append(t.children(""), object{"name": "default"})}
	text, err := json.Marshal(object{"partitions": []object{{"name": "default", "queues": []object{root}}}})
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (t tree) children(parent string) (children []object) {
	for _, queue := range t {
		if queue.Parent != parent {
			continue
		}
		amounts := object{"guaranteed": quantities(queue.Guarantee)}
		child := object{"name": t.name(queue.ID), "resources": amounts, "queues": t.children(queue.ID)}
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
