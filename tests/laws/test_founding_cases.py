"""The cases that Docker's users met, on the mutants that stand for its releases."""

import pytest

BOTH, INVERTED = "mutant:missing-negation+inverted-comparison", "mutant:inverted-comparison"


@pytest.mark.parametrize(
    ("name", "right", "with_both", "with_inverted"),
    [
        ("named-held", [], ["t1"], []),
        ("named-gone", ["t1"], [], ["t1"]),
        ("one-of-five", [], [], ["t1"]),
        ("five-of-five", [], ["t1"], []),
        ("has-one-of-five", True, False, False),
        ("has-six-of-five", False, True, True),
    ],
)
def test_answers_and_verdicts(command, root, name, right, with_both, with_inverted):
    case = root / "tests/data/cases" / f"{name}.json"
    for target, answer in (("reference", right), (BOTH, with_both), (INVERTED, with_inverted)):
        run = command("replay", case, target, "--json", "report.json")
        assert run.report["targets"][0]["replays"][0]["observed"] == answer
        assert run.status == (answer != right)


def test_a_large_task_waits_until_enough_is_released(command, root):
    run = command("replay", root / "tests/data/cases/vram.json", "reference", "--json", "report.json")
    seen = [
        (sorted(it["running"]), it["pending"]) for it in run.report["targets"][0]["replays"][0]["observed"]
    ]
    assert seen[3:] == [(["t1", "t2"], ["t3"]), (["t1", "t2"], ["t3"]), (["t1", "t3"], [])]
    assert run.status == 0
