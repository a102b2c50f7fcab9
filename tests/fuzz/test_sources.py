from collections import Counter
from random import Random

import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import OPERATIONS, read_case
from fitlaws.engine.judge import Judge
from fitlaws.fuzz.corpus import LIMIT, MAX_GROWTH, Corpus, CorpusEntry
from fitlaws.fuzz.scopes import scopes
from fitlaws.fuzz.sources import Swarm, Tape, mutate

JUDGE = Judge(ReferenceAdapter())


def generate(op, source):
    return OPERATIONS[op].generate(source, JUDGE.dialects[op])


@pytest.mark.parametrize("op", OPERATIONS)
def test_a_stored_tape_makes_its_case_again_under_another_swarm(op):
    swarm = Swarm("one")
    for growth in (1, 2, 3) * 10:
        swarm.regroup(growth, usual=False)
        tape = Tape(swarm, growth)
        case = generate(op, tape)
        stored = CorpusEntry.unpack(CorpusEntry.of(op, tape, {1}).pack())
        assert generate(op, Tape(Swarm("other"), stored.growth, stored.numbers())) == case


@pytest.mark.parametrize("op", OPERATIONS)
def test_grown_and_mutated_cases_are_valid_and_lawful_for_the_reference(op):
    swarm, rng, numbers, cases = Swarm("grown"), Random(1), [], []
    for growth in (1, 2, MAX_GROWTH) * 25:
        swarm.regroup(growth, usual=False)
        tape = Tape(swarm, growth, mutate(numbers, numbers[::-1], rng))
        cases += [generate(op, tape), generate(op, swarm)]
        numbers = tape.played
    assert [JUDGE.cannot_send(read_case(case.data)) for case in cases] == [None] * len(cases)
    # The reference takes minutes over the longest histories, as it tries a gang again for each member.
    played = [case for case in cases if op != "history" or len(case.text) < 8000]
    assert len(played) > 100
    assert [verdict.case for verdict in JUDGE.judge(played) if verdict.broken] == []


def test_a_swarm_leaves_a_feature_out_of_some_batches_and_makes_it_common_in_others():
    swarm, counts = Swarm("features"), []
    for _ in range(30):
        swarm.regroup(1, usual=False)
        counts.append(sum(swarm.feature("restart", 0.3) for _ in range(100)))
    assert min(counts) == 0
    assert max(counts) > 80


def test_a_tape_reaches_all_of_a_wide_range():
    tape = Tape(Swarm("wide"), 1)
    numbers = [tape.below(2**63) for _ in range(400)]
    assert all(0 <= number < 2**63 for number in numbers)
    assert set(Counter(number >> 61 for number in numbers)) == {0, 1, 2, 3}
    assert {number % 4 for number in numbers} == {0, 1, 2, 3}


def test_the_corpus_keeps_only_what_is_new_and_forgets_the_oldest():
    corpus, swarm = Corpus(), Swarm("corpus")
    assert corpus.offspring("enforce", swarm) is None
    assert corpus.add(CorpusEntry("enforce", 2, b"", (0,)))
    assert not corpus.add(CorpusEntry("enforce", 1, b"", (0,)))
    assert corpus.offspring("enforce", swarm).growth == 2
    for mark in range(1, LIMIT + 1):
        corpus.add(CorpusEntry("enforce", 1, b"", (mark,)))
    assert {corpus.offspring("enforce", swarm).growth for _ in range(200)} == {1}


@pytest.mark.parametrize(
    "data",
    [
        b"\xc1",
        CorpusEntry("enforce", 1, b"abc", (1,)).pack(),
        CorpusEntry("enforce", 10**6, b"", (1,)).pack(),
        CorpusEntry("enforce", 1, b"\xff\xff\xff\x7f", (1,)).pack(),
    ],
)
def test_a_garbled_entry_is_refused(data):
    with pytest.raises(ValueError, match="not a recorded case"):
        CorpusEntry.unpack(data)


def test_scopes_hold_as_many_cases_as_their_names_say():
    def size(op, number):
        return len(list(scopes(op, JUDGE.dialects[op])[number].cases(JUDGE)))

    assert size("has_resource", 0) == 13 * 14  # Five numbers and eight sets; available may be absent too.
    assert size("has_resource", 1) == 24 * 25
    assert size("enforce", 0) == (8 + 8**2 + 8**3) * 6
