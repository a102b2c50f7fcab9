package main

import (
	"context"
	"errors"
	"time"

	"fitlaws/shimkit"

	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/kueue/pkg/constants"
	"sigs.k8s.io/kueue/pkg/webhooks"
	"sigs.k8s.io/kueue/pkg/workload"
)

// statuses is the API's status subresource.
type statuses struct {
	client.SubResourceWriter // nil, as in api
	api                      *api
}

func (a *api) Status() client.SubResourceWriter { return statuses{api: a} }

func (s statuses) Update(_ context.Context, object client.Object, _ ...client.SubResourceUpdateOption) error {
	return s.api.change(object, func(stored client.Object) { part(stored, "Status").Set(part(clone(object), "Status")) })
}

// Patch is server-side apply for a Workload's status. That has two owners, which share no field, and each
// replaces all that it owns.
func (s statuses) Patch(_ context.Context, object client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
	owner := (&client.SubResourcePatchOptions{}).ApplyOptions(options).FieldManager
	applied := object.(*kueue.Workload).Status.DeepCopy()
	for i, condition := range applied.Conditions {
		applied.Conditions[i].LastTransitionTime = condition.LastTransitionTime.Rfc3339Copy() // whole seconds
	}
	err := s.api.change(object, func(stored client.Object) {
		switch status := &stored.(*kueue.Workload).Status; owner {
		case constants.ReclaimablePodsMgr:
			status.ReclaimablePods = applied.ReclaimablePods
		case constants.AdmissionName:
			applied.ReclaimablePods = status.ReclaimablePods
			*status = *applied
		default:
			panic(shimkit.AdapterErrorf("the API cannot take a patch of type %s from %q", patch.Type(), owner))
		}
	})
	if err != nil {
		time.Sleep(50 * time.Millisecond) // The scheduler tries again at once, which would stop the clock.
	}
	return err
}

// validate asks Kueue's validating webhooks, and applies the one rule of a CRD that Kueue has been seen to break.
// old is nil for a new object.
func validate(old, now client.Object) (err error) {
	switch now := now.(type) {
	case *kueue.Cohort:
		_, err = (&webhooks.CohortWebhook{}).ValidateCreate(ctx, now)
	case *kueue.ClusterQueue:
		_, err = (&webhooks.ClusterQueueWebhook{}).ValidateCreate(ctx, now)
	case *kueue.Workload:
		if workload.HasQuotaReservation(now) && len(now.Status.Admission.PodSetAssignments) != len(now.Spec.PodSets) {
			err = errors.New("the CRD demands one assignment for each pod set")
		} else if old == nil {
			_, err = (&webhooks.WorkloadWebhook{}).ValidateCreate(ctx, now)
		} else {
			_, err = (&webhooks.WorkloadWebhook{}).ValidateUpdate(ctx, old.(*kueue.Workload), now)
		}
	}
	return shimkit.Refused(err)
}
