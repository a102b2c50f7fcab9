package main

import (
	"context"
	"math/rand"
	"slices"
	"testing"

	"fitlaws/shimkit"

	resourceapi "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes/fake"
)

var ctx = context.Background()

// cluster is a whole kube-scheduler with its default profile, and the API that it watches. Events are writes
// to the API and observations are reads from it.
type cluster struct {
	names
	store     *store
	api       *fake.Clientset
	process   *process
	shared    map[string]resourceapi.QualifiedName // kind → the capacity by which its devices are shared
	podOf     map[string]string                    // task → the name of its latest pod
	preempted []string

	callTroubles []string // for the next calls, in turn
	newsTrouble  string
}

func history(t *testing.T, adapter shimkit.Adapter, steps []shimkit.Step) (observations any, err error) {
	rand.Seed(1)
	// This gate is off by default, and changes how every pod is queued and preempted.
	setGate("GenericWorkload", slices.ContainsFunc(steps, func(step shimkit.Step) bool { return step.Kind == "gang" }))
	err = inBubble(t, func() (err error) {
		observations, err = adapter.Play(steps, func() (shimkit.Scheduler, error) {
			c := &cluster{names: names{}, store: newStore(), shared: sharedKinds(steps), podOf: map[string]string{}}
			c.api = c.store.client()
			c.start()
			return c, nil
		})
		return err
	})
	return observations, err
}

func (c *cluster) Close() { c.process.stop() }

func (c *cluster) OnRestart() error {
	c.process.stop()
	c.collectOrphans()
	c.start()
	return nil
}

// check ends the request with an adapter error: the in-memory API has no reason to fail.
func check(err error) {
	if err != nil {
		panic(shimkit.AdapterErrorf("%v", err))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// found is check, except that it answers false for an object that is not there.
func found(err error) bool {
	if apierrors.IsNotFound(err) {
		return false
	}
	check(err)
	return true
}
