package main

import (
	"fmt"

	"volcano.sh/volcano/pkg/scheduler/api"
)

// A request for 10^16 of an extended resource fits a node that has 1.
func thousandthsOverflow() (bool, string) {
	task := api.NewTaskInfo(pod(list("example.com/ssd", "10000000000000000")))
	idle := api.NewNodeInfo(node(list("example.com/ssd", "1"))).Idle
	return task.InitResreq.LessEqual(idle, api.Zero), fmt.Sprintf("request <%v>, idle <%v>", task.InitResreq, idle)
}
