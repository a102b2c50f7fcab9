"""Faults that need a large case, or a rare value. Each is a Python adapter."""

from fitlaws.adapters.reference import Reference
from fitlaws_models import Allocator, Enforcer


class OnePage(Enforcer):
    """The enforcer reads only the first 8 tasks."""

    def in_turn(self, tasks):
        return tasks[:8]


class SixteenIds(Enforcer):
    """Only a node's first 16 devices count."""

    def includes(self, have, want):
        return set(want) <= set(have[:16])


class FourNodes(Allocator):
    """Only the first 4 nodes are tried."""

    def candidates(self, task):
        return list(self.nodes.values())[:4]


class ShortQueue(Allocator):
    """Only the first 16 waiting tasks are tried."""

    def waiting(self):
        return super().waiting()[:16]


class TenthRelease(Allocator):
    """The tenth release is lost."""

    releases = 0

    def release(self, task):
        self.releases += 1
        if self.releases != 10:
            super().release(task)


class MagicAmount(Enforcer):
    """A capacity of exactly 31337 covers anything."""

    def at_least(self, have, want):
        return have == 31337 or want <= have


OPERATION = {
    "one_page": "enforce",
    "sixteen_ids": "has_resource",
    "four_nodes": "history",
    "short_queue": "history",
    "tenth_release": "history",
    "magic_amount": "has_resource",
}
one_page = Reference(OnePage)
sixteen_ids = Reference(SixteenIds)
four_nodes = Reference(FourNodes)
short_queue = Reference(ShortQueue)
tenth_release = Reference(TenthRelease)
magic_amount = Reference(MagicAmount)
