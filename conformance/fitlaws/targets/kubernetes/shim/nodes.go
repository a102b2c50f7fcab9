package main

import (
	"testing/synctest"

	"fitlaws/shimkit"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var same = equality.Semantic.DeepEqual

// OnNode writes a node and its devices, which are separate objects. If several of them change, the node is
// cordoned meanwhile, or a pod could be bound to a mixture of old and new that no event described.
func (c *cluster) OnNode(from shimkit.NodeSpec) error {
	nodes := c.api.CoreV1().Nodes()
	node := must(c.node(from.Node))
	old, err := nodes.Get(ctx, node.Name, metav1.GetOptions{})
	if !found(err) {
		must(nodes.Create(ctx, node, metav1.CreateOptions{}))
		c.putDevices(from)
		return nil
	}
	if len(namedKinds(from)) > 0 || len(c.published(from.ID)) > 0 {
		c.updateDevices(from, old, node)
	}
	node.UID = old.UID
	must(nodes.Update(ctx, node, metav1.UpdateOptions{}))
	return nil
}

// updateDevices lets the scheduler hear of each write before the next, in a burst too.
func (c *cluster) updateDevices(from shimkit.NodeSpec, old, node *v1.Node) {
	synctest.Wait()
	if changed := c.changedSlices(from); changed > 1 || changed == 1 && differ(old, node) {
		old.Spec.Unschedulable = true
		must(c.api.CoreV1().Nodes().Update(ctx, old, metav1.UpdateOptions{}))
		synctest.Wait()
	}
	c.putDevices(from)
	synctest.Wait()
}

func (c *cluster) OnRemove(id string) error {
	found(c.api.CoreV1().Nodes().Delete(ctx, c.legal(id), metav1.DeleteOptions{}))
	c.putDevices(shimkit.NodeSpec{Node: shimkit.Node{ID: id}})
	return nil
}

func differ(old, new *v1.Node) bool {
	return !same(old.Labels, new.Labels) || !same(old.Spec, new.Spec) || !same(old.Status.Allocatable, new.Status.Allocatable)
}

// published has a node's present slices, by name.
func (c *cluster) published(nodeID string) map[string]resourceapi.ResourceSlice {
	own := map[string]resourceapi.ResourceSlice{}
	for _, slice := range must(c.api.ResourceV1().ResourceSlices().List(ctx, metav1.ListOptions{})).Items {
		if *slice.Spec.NodeName == c.legal(nodeID) {
			own[slice.Name] = slice
		}
	}
	return own
}

// changedSlices counts those that putDevices would add, alter or delete.
func (c *cluster) changedSlices(node shimkit.NodeSpec) (count int) {
	stale := c.published(node.ID)
	for _, kind := range namedKinds(node) {
		slice := c.devices(node, kind)
		if !same(stale[slice.Name].Spec, slice.Spec) {
			count++
		}
		delete(stale, slice.Name)
	}
	return count + len(stale)
}

// putDevices publishes a node's named kinds, as their DRA drivers would.
func (c *cluster) putDevices(node shimkit.NodeSpec) {
	classes, slices := c.api.ResourceV1().DeviceClasses(), c.api.ResourceV1().ResourceSlices()
	stale := c.published(node.ID)
	for _, kind := range namedKinds(node) {
		if _, err := classes.Get(ctx, c.driver(kind), metav1.GetOptions{}); !found(err) {
			must(classes.Create(ctx, c.class(kind), metav1.CreateOptions{}))
		}
		slice := c.devices(node, kind)
		if old, ok := stale[slice.Name]; ok {
			slice.UID = old.UID
			must(slices.Update(ctx, slice, metav1.UpdateOptions{}))
			delete(stale, slice.Name)
		} else {
			must(slices.Create(ctx, slice, metav1.CreateOptions{}))
		}
	}
	for _, name := range shimkit.Keys(stale) {
		check(slices.Delete(ctx, name, metav1.DeleteOptions{}))
	}
}

func namedKinds(node shimkit.NodeSpec) (kinds []string) {
	for _, kind := range shimkit.Keys(node.Resources) {
		if node.Resources[kind].Named {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
