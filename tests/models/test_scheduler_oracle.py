"""The reference's quotas, preemption, gangs and shares against brute force, on every case of a small scope.

The oracle keeps no ledger and has no policy. It lists every way to place some tasks, and tests each whole.
"""

from fractions import Fraction
from itertools import combinations, product

import pytest

from fitlaws_models import Gang, Node, Queue, Scheduler, Task
from fitlaws_models.events import FinishEvent, GangEvent, NodeEvent, QuotasEvent, RestartEvent, SubmitEvent


def subsets(items):
    return [set(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size)]


def with_nodes(*capacities):
    scheduler = Scheduler()
    for number, cpu in enumerate(capacities):
        scheduler.handle(NodeEvent(Node(str(number), {"cpu": cpu})))
    return scheduler


def units(tasks):
    return len([unit for task in tasks for unit in range(task.reservation["cpu"])])


def fits(places, capacities):
    """`places` are pairs of a task and the number of its node."""
    return all(units(it for it, node in places if node == at) <= cpu for at, cpu in enumerate(capacities))


def places_in(seen, tasks):
    return [(tasks[name], int(place.node)) for name, place in seen.running.items()]


@pytest.mark.parametrize("limits", list(product([None, 2], [None, 0, 1], [None, 2])))
def test_what_runs_is_within_every_limit_and_nothing_could_join_it(limits):
    inside, parents = {"p": "ab", "a": "a", "b": "b"}, (None, "p", "p")
    tree = [
        Queue(name, up, limit={} if it is None else {"cpu": it})
        for name, up, it in zip(inside, parents, limits, strict=True)
    ]

    def lawful(tasks):
        bounds = [(queue.limit["cpu"], inside[queue.id]) for queue in tree if queue.limit]
        return all(
            units(it for it in tasks if it.queue in names) <= most for most, names in [(3, "ab"), *bounds]
        )

    for story in product([("a", 1), ("a", 2), ("b", 1), "finish", "restart"], repeat=4):
        scheduler, tasks = with_nodes(3), {}
        seen = scheduler.handle(QuotasEvent(tuple(tree)))
        for number, move in enumerate(story):
            if isinstance(move, tuple):
                tasks[f"t{number}"] = task = Task(f"t{number}", {"cpu": move[1]}, queue=move[0])
                seen = scheduler.handle(SubmitEvent(task))
            elif seen.running:
                seen = scheduler.handle(
                    FinishEvent(min(seen.running)) if move == "finish" else RestartEvent()
                )
            running = [tasks[it] for it in seen.running]
            assert lawful(running), story
            assert not any(lawful([*running, tasks[it]]) for it in seen.pending), story


@pytest.mark.parametrize("capacities", [(3,), (2, 2), (1, 3)])
def test_victims_are_a_smallest_set_of_the_least_important(capacities):
    for story in product(product((1, 2), (0, 1, 2)), repeat=4):
        scheduler, tasks, before = with_nodes(*capacities), {}, []
        for number, (cpu, priority) in enumerate(story):
            tasks[f"t{number}"] = new = Task(f"t{number}", {"cpu": cpu}, priority=priority)
            ways = [
                gone
                for gone in subsets([it.id for it, _ in before if it.priority < priority])
                for node in range(len(capacities))
                if fits([*(it for it in before if it[0].id not in gone), (new, node)], capacities)
            ]

            def top(gone, tasks=tasks):
                return max((tasks[it].priority for it in gone), default=-1)

            best = [
                it for it in ways if top(it) == min(map(top, ways)) and not any(other < it for other in ways)
            ]
            seen = scheduler.handle(SubmitEvent(new))
            assert (new.id in seen.running) == bool(ways), story
            # Its victims come first in the list, and then theirs.
            assert any(set(seen.preempted[: len(it)]) == it for it in best) if ways else not seen.preempted, (
                story
            )
            before = places_in(seen, tasks)
            assert fits(before, capacities), story


@pytest.mark.parametrize("guarantees", list(product(range(4), repeat=3)))
def test_a_queue_reclaims_exactly_when_the_others_can_keep_their_guarantees(guarantees):
    promised = dict(zip("abc", guarantees, strict=True))
    for story, cpu in product(product([("b", 1), ("b", 2), ("c", 1)], repeat=3), (1, 2, 3)):
        scheduler = with_nodes(4)
        scheduler.handle(
            QuotasEvent(tuple(Queue(name, guarantee={"cpu": it}) for name, it in promised.items()))
        )
        tasks = {
            f"t{at}": Task(f"t{at}", {"cpu": size}, queue=queue) for at, (queue, size) in enumerate(story)
        }
        running = [scheduler.handle(SubmitEvent(task)) for task in tasks.values()][-1].running
        ways = []
        for gone in subsets(running):
            left = [tasks[it] for it in running if it not in gone]
            kept = all(
                units(it for it in left if it.queue == tasks[name].queue) >= promised[tasks[name].queue]
                for name in gone
            )
            if units(left) + cpu <= 4 and kept and (not gone or cpu <= promised["a"]):
                ways.append(gone)
        seen = scheduler.handle(SubmitEvent(Task("new", {"cpu": cpu}, queue="a")))
        assert ("new" in seen.running) == bool(ways), (story, cpu)
        assert not ways or any(set(seen.preempted[: len(it)]) == it for it in ways), (story, cpu)


@pytest.mark.parametrize("capacities", [(3,), (2, 2), (3, 1), (1, 2, 3)])
def test_a_gang_starts_only_if_it_can_and_one_of_equals_whenever_it_can(capacities):
    for sizes, least in product(product((1, 2, 3), repeat=3), (1, 2, 3)):
        tasks = {f"t{at}": Task(f"t{at}", {"cpu": cpu}) for at, cpu in enumerate(sizes)}
        layouts = (
            [(task, node) for task, node in zip(tasks.values(), nodes, strict=True) if node is not None]
            for nodes in product([None, *range(len(capacities))], repeat=3)
        )
        most = max(len(it) for it in layouts if fits(it, capacities))
        scheduler = with_nodes(*capacities)
        seen = scheduler.handle(GangEvent(Gang("g", least, tuple(tasks.values()))))
        assert fits(places_in(seen, tasks), capacities)
        assert len(seen.running) in (0, *range(least, most + 1))
        if len(set(sizes)) == 1:
            assert len(seen.running) == (most if most >= least else 0)
        if not seen.running:
            assert "all" in scheduler.handle(SubmitEvent(Task("all", {"cpu": capacities[0]}))).running


@pytest.mark.parametrize("by_memory", [False, True])
def test_no_slice_of_a_device_has_two_holders_and_nothing_waits_that_has_slices(by_memory):
    for story in product([1, 2, 3, 4, 8, "finish"], repeat=5):  # In quarters. 4 and 8 are whole devices.
        scheduler, quarters = Scheduler(), {}
        seen = scheduler.handle(NodeEvent(Node("n", {"gpu": ["A", "B"]}, device_memory={"gpu": 4})))
        for number, move in enumerate(story):
            if move != "finish":
                quarters[name := f"t{number}"] = move
                share = (
                    Task(name, {"gpu": 1}, device_memory={"gpu": move})
                    if by_memory
                    else Task(name, {"gpu": Fraction(move, 4)})
                )
                seen = scheduler.handle(SubmitEvent(share if move < 4 else Task(name, {"gpu": move // 4})))
            elif seen.running:
                seen = scheduler.handle(FinishEvent(min(seen.running)))
            free = {"A": [0, 1, 2, 3], "B": [0, 1, 2, 3]}
            for name, place in seen.running.items():
                assert len(place.assignment["gpu"]) == (2 if quarters[name] == 8 else 1), story
                for device, _ in product(place.assignment["gpu"], range(min(4, quarters[name]))):
                    assert free[device], story
                    free[device].pop()
            for name in seen.pending:
                roomy = [it for it in free.values() if len(it) >= min(4, quarters[name])]
                assert len(roomy) < (2 if quarters[name] == 8 else 1), story


@pytest.mark.parametrize("gpus", [30, [f"g{at}" for at in range(30)]], ids=["discrete", "named"])
@pytest.mark.parametrize(("wanted", "victims"), [(15, 15), (16, 0)])
def test_a_reclaim_does_not_try_every_set_of_like_borrowers(gpus, wanted, victims):
    trials = iter(range(200))

    class Counted(Scheduler):
        def makes_room(self, *plan):
            assert next(trials, None) is not None
            return super().makes_room(*plan)

    scheduler = Counted()
    scheduler.handle(NodeEvent(Node("n", {"gpu": gpus})))
    scheduler.handle(QuotasEvent((Queue("a", guarantee={"gpu": 16}), Queue("b", guarantee={"gpu": 15}))))
    for at in range(30):
        scheduler.handle(SubmitEvent(Task(f"t{at}", {"gpu": 1}, queue="b")))
    seen = scheduler.handle(SubmitEvent(Task("new", {"gpu": wanted}, queue="a")))
    assert (len(seen.preempted), "new" in seen.running) == (victims, bool(victims))
