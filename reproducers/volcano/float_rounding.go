package main

import (
	"fmt"

	"volcano.sh/volcano/pkg/scheduler/api"
)

// A request for 2^53+1 bytes fits a node that has 2^53.
func floatRounding() (bool, string) {
	task := api.NewTaskInfo(pod(list("memory", "9007199254740993")))
	idle := api.NewNodeInfo(node(list("memory", "9007199254740992"))).Idle
	return task.InitResreq.LessEqual(idle, api.Zero), fmt.Sprintf("request <%v>, idle <%v>", task.InitResreq, idle)
}
