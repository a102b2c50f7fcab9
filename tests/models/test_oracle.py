"""The reference and the laws against brute force, on every case of a small scope.

The oracle knows no arithmetic: resources are sets of tokens, and it tries every way of handing them out.
"""

from fractions import Fraction
from itertools import combinations, permutations, product

import pytest

import fitlaws_models as models
from fitlaws.adapters.reference import Reference, ReferenceAdapter
from fitlaws.core.registry import trusted_case
from fitlaws.domains.cluster.arithmetic import demand
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.engine.judge import Judge
from fitlaws_models import Allocator, Node, Part, Task

AMOUNTS = [None, 0, 1, 2, 3, [], ["A"], ["B"], ["A", "B"], ["B", "A"]]


def resources(**amounts):
    return {kind: amount for kind, amount in amounts.items() if amount is not None}


def tokens(have):
    """A device is a token with its own name. A number is that many tokens without one."""
    return [
        (kind, name)
        for kind, amount in have.items()
        for name in (amount if isinstance(amount, list | tuple) else [None] * amount)
    ]


def can_hand_out(holdings, have):
    wanted = [token for holding in holdings for token in tokens(holding)]
    return any(
        sorted(chosen, key=str) == sorted(wanted, key=str)
        for chosen in combinations(tokens(have), len(wanted))
    )


def subsets(items):
    return [set(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size)]


def test_has_resource_on_two_kinds():
    judge = Judge(ReferenceAdapter())
    sides = [resources(gpu=one, vram=other) for one, other in product(AMOUNTS, repeat=2)]
    for want, have in product(sides, repeat=2):
        due = can_hand_out([want], have)
        assert models.has_resource(want, have) == due, (want, have)
        case = HasResource(want, have)
        assert not judge.rule(case, due).broken
        assert judge.rule(case, not due).law == "has_resource.agrees"


def test_the_laws_accept_exactly_the_maximal_sets_of_survivors():
    judge, reference = Judge(ReferenceAdapter()), Reference()
    choices = [("running", it) for it in (0, 1, 2, ["A"], ["B"], ["A", "B"])] + [("finished", 2)]
    for have, count in product(AMOUNTS, (1, 2, 3)):
        for chosen in product(choices, repeat=count):
            tasks = {
                f"t{index}": {"id": f"t{index}", "state": state, "assignment": {"gpu": held}}
                for index, (state, held) in enumerate(chosen)
            }
            node = {"id": "n1", "resources": resources(gpu=have)}
            live = {name for name, task in tasks.items() if task["state"] == "running"}
            fitting = [
                kept
                for kept in subsets(live)
                if can_hand_out([tasks[name]["assignment"] for name in kept], node["resources"])
            ]
            lawful = [live - kept for kept in fitting if not any(kept < other for other in fitting)]
            case = trusted_case({"op": "enforce", "node": node, "tasks": list(tasks.values())})
            assert set(reference.enforce(node, list(tasks.values()))) in lawful, case
            for victims in subsets(tasks):
                assert bool(judge.rule(case, sorted(victims)).broken) == (victims not in lawful), (
                    case,
                    victims,
                )


@pytest.mark.parametrize("have", AMOUNTS)
@pytest.mark.parametrize("count", range(4))
def test_claim_consume_and_reclaim_conserve_tokens(have, count):
    available = resources(gpu=have)
    assignment = models.claim({"gpu": count}, available)
    assert (assignment is not None) == (count <= len(tokens(available)))
    if assignment is not None:
        left = models.consume(available, assignment)
        assert len(tokens(assignment)) == count
        assert sorted(tokens(left) + tokens(assignment)) == sorted(tokens(available))
        assert sorted(tokens(models.reclaim(left, assignment))) == sorted(tokens(available))


@pytest.mark.parametrize("have", [2, ["A", "B"]])
def test_the_allocator_on_every_short_history(have):
    moves = [("submit", 1), ("submit", 2), ("finish", 0), ("finish", 1), ("restart", None)]
    for story in product(moves, repeat=5):
        allocator, queue, running, names = Allocator(), {}, {}, []
        allocator.set_node(Node("n1", {"gpu": have}))
        for move, argument in story:
            if move == "submit":
                names.append(f"t{len(names)}")
                queue[names[-1]] = ["token"] * argument
                allocator.submit(Task(names[-1], {"gpu": argument}))
            elif move == "restart":
                allocator.restart()
            elif argument < len(names):
                queue.pop(names[argument], None)
                running.pop(names[argument], None)
                allocator.finish(names[argument])
            allocator.schedule()
            for name in list(queue):
                if len([token for held in [*running.values(), queue[name]] for token in held]) <= 2:
                    running[name] = queue.pop(name)
            placed = allocator.tasks_on("n1")
            assert {task.id for task in placed} == set(running), story
            assert can_hand_out([task.assignment for task in placed], {"gpu": have}), story


def test_demand_is_the_peak_of_a_run_through_the_parts():
    for phases in permutations(["init", "init", "sidecar", "main", "overhead"], 4):
        for counts in product((1, 3), repeat=4) if "main" in phases else ():
            parts = list(zip(phases, counts, strict=True))
            alive = [count for phase, count in parts if phase == "overhead"]
            peak = 0
            for phase, count in sorted(parts, key=lambda part: part[0] == "main"):
                if phase != "overhead":
                    alive.append(count)
                    peak = max(peak, sum(alive))
                if phase == "init":
                    alive.pop()
            task = Task("t1", parts=tuple(Part(phase, {"cpu": count}) for phase, count in parts))
            assert Allocator().demand(task) == {"cpu": peak}
            assert demand(task) == {"cpu": peak}


def test_arithmetic_is_exact():
    left = models.consume({"cpu": 1}, {"cpu": Fraction("0.9")})
    assert models.has_resource({"cpu": Fraction("0.1")}, left)
    assert not models.has_resource({"bytes": 2**53 + 1}, {"bytes": 2**53})


def test_terms():
    assert models.parse_resources(["gpu=A", " gpu = B", "vram=400"]) == {"gpu": ["A", "B"], "vram": 400}


@pytest.mark.parametrize(
    "terms",
    [["gpu"], ["gpu="], ["=1"], ["a=b=c"], ["gpu=-1"], [f"gpu={2**63}"], ["g=1", "g=A"], ["g=A", "g=A"]],
)
def test_wrong_terms_are_refused(terms):
    with pytest.raises(models.TermError):
        models.parse_resources(terms)
