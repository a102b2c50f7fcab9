package main

import (
	"maps"
	"slices"

	"fitlaws/shimkit"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// OnQuotas makes a Cohort of each queue that has children, and a ClusterQueue with a LocalQueue of each other.
// Kueue tries waiting workloads again a second after a change, so it sees the whole tree at once.
func (c *cluster) OnQuotas(queues []shimkit.Queue) error {
	for _, queue := range queues {
		name := c.legal(queue.ID)
		parent := kueue.CohortReference(rootCohort)
		if queue.Parent != "" {
			parent = kueue.CohortReference(c.legal(queue.Parent))
		}
		groups := c.resourceGroups(queue, queues)
		objects := []client.Object{&kueue.Cohort{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec:       kueue.CohortSpec{ParentName: parent, ResourceGroups: groups},
		}}
		if !slices.ContainsFunc(queues, func(other shimkit.Queue) bool { return other.Parent == queue.ID }) {
			objects = []client.Object{clusterQueue(name, parent, groups), &kueue.LocalQueue{
				ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: namespace},
				Spec:       kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(name)},
			}}
		}
		for _, object := range objects {
			err := c.api.Create(ctx, object)
			if apierrors.IsAlreadyExists(err) {
				err = c.api.Update(ctx, object)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// clusterQueue has the defaults of its CRD and webhook, but for the two policies that allow preemption.
func clusterQueue(name string, cohort kueue.CohortReference, groups []kueue.ResourceGroup) *kueue.ClusterQueue {
	return &kueue.ClusterQueue{
		ObjectMeta: metav1.ObjectMeta{Name: name, Finalizers: []string{kueue.ResourceInUseFinalizerName}},
		Spec: kueue.ClusterQueueSpec{
			CohortName:        cohort,
			ResourceGroups:    groups,
			NamespaceSelector: &metav1.LabelSelector{},
			QueueingStrategy:  kueue.BestEffortFIFO,
			FlavorFungibility: &kueue.FlavorFungibility{WhenCanBorrow: kueue.MayStopSearch, WhenCanPreempt: kueue.TryNextFlavor},
			Preemption: &kueue.ClusterQueuePreemption{
				WithinClusterQueue:  kueue.PreemptionPolicyLowerPriority,
				ReclaimWithinCohort: kueue.PreemptionPolicyAny,
				BorrowWithinCohort:  &kueue.BorrowWithinCohort{Policy: kueue.BorrowWithinCohortPolicyNever},
			},
		},
	}
}

// resourceGroups covers every kind that the tree names, as a ClusterQueue can borrow only what it lists.
func (c *cluster) resourceGroups(queue shimkit.Queue, tree []shimkit.Queue) []kueue.ResourceGroup {
	kinds := shimkit.Counts{}
	for _, other := range tree {
		maps.Copy(kinds, other.Guarantee)
		maps.Copy(kinds, other.Limit)
	}
	if len(kinds) == 0 {
		return nil
	}
	group := kueue.ResourceGroup{Flavors: []kueue.FlavorQuotas{{Name: flavor}}}
	for _, kind := range shimkit.Keys(kinds) {
		quota := kueue.ResourceQuota{Name: c.resource(kind), NominalQuota: quantity(queue.Guarantee[kind])}
		for _, other := range tree {
			if other.Parent == queue.ID { // A Cohort's own quota comes on top of its children's.
				quota.NominalQuota.Sub(quantity(other.Guarantee[kind]))
			}
		}
		if limit, limited := queue.Limit[kind]; limited {
			beyond := quantity(limit)
			beyond.Sub(quantity(queue.Guarantee[kind]))
			quota.BorrowingLimit = &beyond
		}
		group.CoveredResources = append(group.CoveredResources, quota.Name)
		group.Flavors[0].Resources = append(group.Flavors[0].Resources, quota)
	}
	return []kueue.ResourceGroup{group}
}
