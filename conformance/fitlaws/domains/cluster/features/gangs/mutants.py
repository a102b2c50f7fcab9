"""Faults in how gangs are started."""

from collections.abc import Iterable

from fitlaws.core.registry import mutant
from fitlaws_models import Gang, Node, Scheduler, Task
from fitlaws_models.resources import Resources

_FAMILY = "gangs"


@mutant("gang-starts-in-part", "a gang's members started one by one", _FAMILY)
class GangStartsInPart(Scheduler):
    def missing(self, gang: Gang) -> int:
        return 0


@mutant("gang-one-short", "a gang could start with one member fewer than its minimum", _FAMILY)
class GangOneShort(Scheduler):
    def missing(self, gang: Gang) -> int:
        return super().missing(gang) - 1


@mutant("gang-needs-everyone", "a gang needed all its members, whatever its minimum", _FAMILY)
class GangNeedsEveryone(Scheduler):
    def missing(self, gang: Gang) -> int:
        return len(self.members(gang, "pending"))


@mutant("gang-forgets-running-members", "a gang needed its minimum anew for each further member", _FAMILY)
class GangForgetsRunningMembers(Scheduler):
    def missing(self, gang: Gang) -> int:
        return gang.min


@mutant(
    "gang-admitted-once", "a gang that has once started could come back in part after an eviction", _FAMILY
)
class GangAdmittedOnce(Scheduler):
    started: frozenset[str] = frozenset()

    def missing(self, gang: Gang) -> int:
        return 0 if gang.id in self.started else super().missing(gang)

    def place_gang(self, gang: Gang) -> bool:
        if placed := super().place_gang(gang):
            self.started |= {gang.id}
        return placed


@mutant("gang-keeps-room", "a gang that could not start kept the room that it had tried", _FAMILY)
class GangKeepsRoom(Scheduler):
    def place_gang(self, gang: Gang) -> bool:
        before, missing = self.snapshot(), self.missing(gang)
        if not (placed := sum(map(self.place_member, self.members(gang, "pending"))) >= missing):
            self.restore(before | {"free": self.free})
        return placed


@mutant("gang-keeps-quota", "a gang that could not start stayed charged to its queue", _FAMILY)
class GangKeepsQuota(Scheduler):
    def place_gang(self, gang: Gang) -> bool:
        before, missing = self.snapshot(), self.missing(gang)
        if not (placed := sum(map(self.place_member, self.members(gang, "pending"))) >= missing):
            self.restore(before | {"used": self.used})
        return placed


@mutant("gang-members-tried-apart", "each member of a gang were tried as if the others took no room", _FAMILY)
class GangMembersTriedApart(Scheduler):
    def place_gang(self, gang: Gang) -> bool:
        offers: list[tuple[Task, Node, Resources]] = []
        for task in self.members(gang, "pending"):
            own = (
                (task, node, it)
                for node in self.candidates(task)
                if (it := self.offer(node, task)) is not None
            )
            offers += list(own)[:1]
        for offer in offers if (placed := len(offers) >= self.missing(gang)) else ():
            self.start(*offer)
        return placed


@mutant("gang-on-one-node", "a gang had to fit on one node", _FAMILY)
class GangOnOneNode(Scheduler):
    def candidates(self, task: Task) -> Iterable[Node]:
        others = self.members(self.gangs[task.id], "running") if task.id in self.gangs else []
        return [node for node in super().candidates(task) if all(it.node == node.id for it in others)]


@mutant("restart-forgets-gangs", "a restart forgot which tasks form a gang", _FAMILY)
class RestartForgetsGangs(Scheduler):
    def restart(self) -> None:
        super().restart()
        self.gangs = {}


@mutant("unfit-gang-crashes", "the nodes of a gang's members were read even if there are none", _FAMILY)
class UnfitGangCrashes(Scheduler):
    def place_gang(self, gang: Gang) -> bool:
        if not super().place_gang(gang):
            max(it.node or "" for it in self.members(gang, "running"))
            return False
        return True
