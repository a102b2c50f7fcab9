//go:build occupied

package main

import (
	"github.com/apache/yunikorn-scheduler-interface/lib/go/si"

	"fitlaws/shimkit"
)

// reserve sets a node's reserved share as its occupied resources, which 1.7 replaced.
func (c *core) reserve(node string, share shimkit.Counts) {
	c.sendNode(node, si.NodeInfo_UPDATE, &si.NodeInfo{OccupiedResource: toResource(share)})
}
