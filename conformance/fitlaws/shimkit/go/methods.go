package shimkit

// method is how a System or a Scheduler takes one kind of event.
type method struct {
	signature    string
	choice, off  string   // the dialect's choice, and its value as JSON, that keeps the event away
	optIn        bool     // off is the default
	disturbances []string // in place of a choice: any of these in the dialect allows the event
	binding
}

// binding calls a method that a system may lack.
type binding struct {
	has  func(observer) bool
	call func(observer, Step) error
}

func bind[With any](call func(With, Step) error) binding {
	return binding{
		has:  func(system observer) bool { _, ok := system.(With); return ok },
		call: func(system observer, step Step) error { return call(system.(With), step) },
	}
}

func onNode(system observer, step Step) error {
	if scheduler, ok := system.(Scheduler); ok {
		return scheduler.OnNode(step.NodeSpec)
	}
	return system.(System).OnNode(step.Node)
}

func onSubmit(system observer, step Step) error {
	task := step.TaskSpec
	if scheduler, ok := system.(Scheduler); ok {
		return scheduler.OnSubmit(task)
	}
	if task.Queue != "" || task.Priority != 0 || task.DeviceMemory != nil {
		return AdapterErrorf("a System is not told a task's queue, priority or device memory: use NewScheduler")
	}
	return system.(System).OnSubmit(step.Task)
}

var troubles = []string{
	"failed-call", "lost-reply", "slow-call", "crash", "late-news", "reordered-news", "repeated-news", "lost-news",
}

var methods = map[string]method{
	"node":   {binding: bind(onNode)},
	"submit": {binding: bind(onSubmit)},
	"finish": {
		signature: "OnFinish(task string) error", choice: "finish", off: "false",
		binding: bind(func(s interface{ OnFinish(string) error }, e Step) error { return s.OnFinish(e.TaskID) }),
	},
	"restart": {
		signature: "OnRestart() error", choice: "restart", off: "false",
		binding: bind(func(s interface{ OnRestart() error }, _ Step) error { return s.OnRestart() }),
	},
	"remove": {
		signature: "OnRemove(node string) error", choice: "node_remove", off: `"unsupported"`,
		binding: bind(func(s interface{ OnRemove(string) error }, e Step) error { return s.OnRemove(e.NodeID) }),
	},
	"resize": {
		signature: "OnResize(task string, reservation shimkit.Counts) error",
		choice:    "resize", off: `"unsupported"`, optIn: true,
		binding: bind(func(s interface{ OnResize(string, Counts) error }, e Step) error {
			return s.OnResize(e.TaskID, e.Reservation)
		}),
	},
	"quotas": {
		signature: "OnQuotas(queues []shimkit.Queue) error", choice: "quotas", off: `"unsupported"`, optIn: true,
		binding: bind(func(s interface{ OnQuotas([]Queue) error }, e Step) error { return s.OnQuotas(e.Queues) }),
	},
	"gang": {
		signature: "OnGang(gang shimkit.Gang) error", choice: "gangs", off: `"unsupported"`, optIn: true,
		binding: bind(func(s interface{ OnGang(Gang) error }, e Step) error { return s.OnGang(e.Gang) }),
	},
	"timeout": {
		signature: "OnTimeout() error", choice: "gangs_hold_room", off: "false", optIn: true,
		binding: bind(func(s interface{ OnTimeout() error }, _ Step) error { return s.OnTimeout() }),
	},
	"cancel": {
		signature: "OnCancel(task string) error", disturbances: []string{"cancel"},
		binding: bind(func(s interface{ OnCancel(string) error }, e Step) error { return s.OnCancel(e.TaskID) }),
	},
	"fail": {
		signature: "OnFail(task string) error", disturbances: []string{"fail"},
		binding: bind(func(s interface{ OnFail(string) error }, e Step) error { return s.OnFail(e.TaskID) }),
	},
	"disturb": {
		signature: "OnDisturb(how string) error", disturbances: troubles,
		binding: bind(func(s interface{ OnDisturb(string) error }, e Step) error { return s.OnDisturb(e.How) }),
	},
	"recover": {
		signature: "OnRecover() error", disturbances: troubles,
		binding: bind(func(s interface{ OnRecover() error }, _ Step) error { return s.OnRecover() }),
	},
	"misreport": {
		signature: "OnMisreport(task string) error", disturbances: []string{"stray-news"},
		binding: bind(func(s interface{ OnMisreport(string) error }, e Step) error { return s.OnMisreport(e.TaskID) }),
	},
	"pinned": {
		signature: "OnPinned(task shimkit.TaskSpec, node string) error", disturbances: []string{"pinned"},
		binding: bind(func(s interface{ OnPinned(TaskSpec, string) error }, e Step) error {
			return s.OnPinned(e.TaskSpec, e.NodeID)
		}),
	},
	"bound": {
		signature: "OnBound(task shimkit.TaskSpec, node string) error", disturbances: []string{"bound"},
		binding: bind(func(s interface{ OnBound(TaskSpec, string) error }, e Step) error {
			return s.OnBound(e.TaskSpec, e.NodeID)
		}),
	},
}
