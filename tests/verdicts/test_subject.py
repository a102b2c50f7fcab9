"""The benchmark's scheduler is right without faults, and each fault is a real one that is no mutant."""

from functools import cache
from random import Random

import pytest
from verdicts import adapter
from verdicts.adapter import Adapter
from verdicts.faults import FAULTS, HELD_OUT

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS
from fitlaws.core.source import RandomSource
from fitlaws.engine.judge import Judge
from fitlaws.targets._target import Target

OPS = ("has_resource", "enforce", "history")
ALL = FAULTS | HELD_OUT


def judge_of(*faults, shuffle=False):
    return Judge(Target(Adapter(*faults, shuffle=shuffle)).open())


DIALECTS = judge_of().dialects


@cache
def case(op, number):
    return OPERATIONS[op].generate(RandomSource(f"{op}/{number}"), DIALECTS[op])


def default_check():
    """As many cases as a default check has, with the operations taking turns."""
    for number in range(max(OPERATIONS[op].cases for op in OPS)):
        yield from (case(op, number) for op in OPS if number < OPERATIONS[op].cases)


def breaks(judge, it):
    return bool(judge.judge([it])[0].broken)


@cache
def mutant_judge(name):
    return Judge(ReferenceAdapter(*MUTANTS[name].changes), DIALECTS)


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("op", OPS)
def test_without_faults_no_law_breaks(op, shuffle, monkeypatch):
    monkeypatch.setattr(adapter, "Random", lambda: Random(0))
    verdicts = judge_of(shuffle=shuffle).judge([case(op, number) for number in range(400)])
    assert all(verdict.judged for verdict in verdicts)
    assert [verdict.law for verdict in verdicts if verdict.broken] == []


@pytest.mark.parametrize("fault", ALL)
def test_a_fault_is_caught_and_equals_no_mutant(fault):
    judge, alike, caught = judge_of(fault), list(MUTANTS), False
    passed = []
    for it in default_check():
        if breaks(judge, it):
            caught = True
            alike = [name for name in alike if breaks(mutant_judge(name), it)]
        else:
            passed.append(it)
        if caught:
            alike = [name for name in alike if not any(breaks(mutant_judge(name), it) for it in passed)]
            passed.clear()
        if not alike:
            break
    assert caught
    assert alike == []


def test_the_two_lists_are_apart():
    assert (len(FAULTS), len(HELD_OUT), len(ALL)) == (56, 16, 72)


def test_an_unknown_fault_is_an_error():
    with pytest.raises(ValueError, match="unknown faults: typo"):
        Adapter("cpu-unchecked", "typo")
