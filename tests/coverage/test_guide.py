"""`fuzz --coverage`."""

import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import OPERATIONS
from fitlaws.coverage.guide import CODE, Guide
from fitlaws.coverage.source import Sources
from fitlaws.engine.judge import Judge
from fitlaws.fuzz.corpus import Corpus, CorpusEntry
from fitlaws.fuzz.sources import Swarm, Tape


def test_a_search_finds_an_amount_that_only_the_code_names(pool, command):
    target = pool("if want > have:", "if want > have and have != 31337:")
    run = command("fuzz", target, "--for", "3s", "--workers", 1, "--coverage", "--json", "report.json")
    (finding,) = run.report["findings"]
    assert list(finding["case"]["available"].values()) == [31337]
    assert ("pool.py", 10) in [(it["file"], it["line"]) for it in finding["suspects"]]
    assert run.report["targets"][0]["coverage"]["ran"] == 2
    assert "pool.py:10" in command("report").out


def test_a_line_that_runs_much_more_often_is_new_again():
    guide = Guide(Sources({}), [])
    seen = set()
    new = []
    for count in (1, 1, 2, 8, 11, 12, 1000, 1001):
        marks = guide.marks("history", {"a.c": {7: count}})
        new.append(len(marks - seen))
        seen |= marks
    assert new == [2, 0, 1, 1, 0, 1, 1, 0]


def test_the_amounts_of_lines_that_ran_come_before_those_of_their_file(tmp_path):
    (file := tmp_path / "pool.py").write_text("LIMIT = 4096\nif have == 9999:  # not 77\n    wait(600)\n")
    guide = Guide(Sources({}), [])
    guide.marks("history", {str(file): {2: 1}})
    assert guide.constants == [[9999], [600, 4096, 9999], []]


def test_cases_that_reached_code_get_most_turns_and_hand_on_their_constant():
    corpus, swarm = Corpus(), Swarm("0")
    corpus.add(CorpusEntry.unpack(CorpusEntry.of("history", Tape(swarm, 1, constant=99), {CODE | 1}).pack()))
    for mark in range(500):
        corpus.add(CorpusEntry.of("history", Tape(swarm, 1), {mark}))
    assert 140 < sum(corpus.offspring("history", swarm).constant == 99 for _ in range(200)) < 180


@pytest.mark.parametrize("op", ["has_resource", "enforce", "history"])
def test_cases_with_constants_are_valid_and_lawful_for_the_reference(op):
    judge, swarm, operation = Judge(ReferenceAdapter()), Swarm("0"), OPERATIONS[op]
    tapes = [Tape(swarm, 1, constant=it) for it in (7, 31337, 2**31, 2**64 - 1) * 40]
    cases = [operation.generate(tape, judge.dialects[op]) for tape in tapes]
    assert [operation.validate(it) for it in cases] == cases
    assert not any(map(judge.cannot_send, cases))
    assert not any(it.broken for it in judge.judge(cases))
    assert any(b"31337" in it.text for it in cases)
