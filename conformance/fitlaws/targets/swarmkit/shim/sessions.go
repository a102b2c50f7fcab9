package main

import (
	"context"
	"testing/synctest"
	"time"

	"fitlaws/shimkit"

	"github.com/docker/go-events"
	"github.com/moby/swarmkit/v2/api"
	"github.com/moby/swarmkit/v2/ca"
	"github.com/moby/swarmkit/v2/manager/dispatcher"
	"github.com/moby/swarmkit/v2/manager/state/store"
	"google.golang.org/grpc"
)

// bystander is a drained node that the case does not know. It sends the reports that come from the wrong node.
const bystander = "fitlaws bystander"

// sessions are the agents' connections to one manager's dispatcher. They call it in process, as the agent on
// a manager's own node does.
type sessions struct {
	dispatcher *dispatcher.Dispatcher
	store      *store.MemoryStore
	open       map[string]*session
	crashed    func(error)
}

func newSessions(state *store.MemoryStore, crashed func(error)) *sessions {
	s := &sessions{dispatcher: dispatcher.New(), store: state, open: map[string]*session{}, crashed: crashed}
	config := dispatcher.DefaultConfig()
	config.HeartbeatPeriod = 10000 * time.Hour // No node goes down, so none needs to send heartbeats.
	config.RateLimitPeriod = 0                 // Or a node that keeps coming back is turned away, and its agent has to try again.
	s.dispatcher.Init(s, config, nil, &ca.SecurityConfig{ClientTLSCreds: &ca.MutableTLSCreds{}})
	return s
}

// These three make sessions the dispatcher's Cluster, which has no other manager.

func (s *sessions) MemoryStore() *store.MemoryStore             { return s.store }
func (s *sessions) GetMemberlist() map[uint64]*api.RaftMember   { return nil }
func (s *sessions) SubscribePeers() (chan events.Event, func()) { return nil, func() {} }

// session is the dispatcher's end of one agent's stream.
type session struct {
	grpc.ServerStream
	ctx    context.Context
	cancel func()
	id     string
}

func (s *session) Context() context.Context { return s.ctx }

func (s *session) Send(message *api.SessionMessage) error {
	s.id = message.SessionID
	return nil
}

// openMissing registers each node that has no session, and names them.
func (s *sessions) openMissing() (opened []string, err error) {
	var nodes []*api.Node
	s.store.View(func(tx store.ReadTx) { nodes, err = store.FindNodes(tx, store.All) })
	for _, node := range nodes {
		if s.open[node.ID] != nil {
			continue
		}
		stream := &session{}
		caller := context.WithValue(context.Background(), ca.LocalRequestKey, ca.RemoteNodeInfo{NodeID: node.ID})
		stream.ctx, stream.cancel = context.WithCancel(caller)
		s.open[node.ID], opened = stream, append(opened, node.ID)
		go func() {
			// A session always ends in an error. One that never began is noticed below.
			if err := guarded(func() error { _ = s.dispatcher.Session(&api.SessionRequest{}, stream); return nil }); err != nil {
				s.crashed(err)
			}
		}()
	}
	if len(opened) > 0 {
		time.Sleep(reportGap)
		synctest.Wait()
	}
	for _, node := range opened {
		if s.open[node].id == "" {
			return nil, shimkit.AdapterErrorf("the dispatcher gave %s no session", node)
		}
	}
	return opened, err
}

func (s *sessions) close(node string) {
	if stream := s.open[node]; stream != nil {
		stream.cancel()
		delete(s.open, node)
	}
}

// deliver skips a node that has no session, since it reports everything when it gets one.
func (s *sessions) deliver(news []report) error {
	for _, report := range news {
		stream := s.open[report.node]
		if stream == nil {
			continue
		}
		update := &api.UpdateTaskStatusRequest_TaskStatusUpdate{TaskID: report.task, Status: &api.TaskStatus{State: report.state}}
		request := &api.UpdateTaskStatusRequest{SessionID: stream.id, Updates: []*api.UpdateTaskStatusRequest_TaskStatusUpdate{update}}
		if _, err := s.dispatcher.UpdateTaskStatus(stream.ctx, request); err != nil && report.node != bystander {
			return shimkit.AdapterErrorf("the dispatcher turned down %s's report: %v", report.node, err)
		}
	}
	return nil
}

func (s *sessions) stop() {
	_ = s.dispatcher.Stop() // It fails only if Run did, which has been reported.
	for node := range s.open {
		s.close(node)
	}
}
