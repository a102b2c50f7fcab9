"""Findings are marked by the amounts that show them, and a run can be limited to ordinary ones."""

from fractions import Fraction

import pytest

from fitlaws.adapters.python import PythonAdapter
from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.core.registry import MUTANTS, OPERATIONS, read_case
from fitlaws.engine.check import Check
from fitlaws.fuzz.messages import Reported
from fitlaws.fuzz.state import State
from fitlaws.reports.finding import finding_record
from fitlaws_models import has_resource

SYSTEM = """
    from fitlaws_models import has_resource

    class System:
        def has_resource(self, want, available):
            if any(type(it) is int and it > 2**46 for it in [*want.values(), *available.values()]):
                open("extreme", "w").close()
                raise OverflowError
            return has_resource(want, available) or ({wrong} and want.get("cpu") == 3)
"""
CHECK = ("check", "mine.py:System", "--seed", 0, "--json", "report.json")


def question(want, have):
    return read_case({"op": "has_resource", "want": {"gpu": want}, "available": {"gpu": have}})


@pytest.mark.parametrize(
    ("amount", "extreme"),
    [(0, False), (Fraction("4.3"), False), (6 * 2**40, False), (2**53, True), (Fraction("0.0001"), True)],
)
def test_what_is_ordinary(amount, extreme):
    assert question(amount, 1).extreme == extreme


@pytest.mark.parametrize(
    ("case", "extreme"),
    [
        ({"op": "quantity", "texts": ["1.5Gi", "100m", "Gi"]}, False),
        ({"op": "quantity", "texts": ["8Ei"]}, True),
        ({"op": "parse_resources", "terms": ["gpu=2"]}, False),
        ({"op": "parse_resources", "terms": ["gpu=-1"]}, True),
        ({"op": "spec", "spec": {"resources": {"gpu": None}}, "steps": ["parse"]}, False),
        ({"op": "spec", "spec": {"resources": {"gpu": 2**60}}, "steps": ["parse"]}, True),
    ],
)
def test_what_is_ordinary_in_other_operations(case, extreme):
    assert read_case(case).extreme == extreme


def test_ordinary_findings_come_first_and_each_is_marked(command, project):
    project("mine.py", SYSTEM.replace("{wrong}", "True"))
    run = command(*CHECK)
    assert [it["amounts"] for it in run.report["findings"]] == ["ordinary", "extreme"]
    assert 0 < run.out.index("Shown by ordinary amounts.") < run.out.index("Shown only by extreme amounts.")


@pytest.mark.parametrize("how", ["flag", "setting"])
def test_a_limited_run_sends_nothing_extreme(command, project, tmp_path, how):
    project("mine.py", SYSTEM.replace("{wrong}", "False"))
    assert command(*CHECK).status == 1  # It saves an extreme case.
    (tmp_path / "extreme").unlink()
    project("pyproject.toml", f"[tool.fitlaws]\nordinary = {str(how == 'setting').lower()}")
    run = command(*CHECK, *["--ordinary"] * (how == "flag"))
    assert (run.status, run.report["checked"], (tmp_path / "extreme").exists()) == (0, 2000, False)
    assert "Only ordinary amounts were tried." in run.out
    assert command(*CHECK, "--any-amounts").status == 1


def test_a_limited_run_keeps_an_extreme_entry_and_still_finds_an_ordinary_fault(command, project):
    project("mine.py", SYSTEM.replace("{wrong}", "False"))
    command(*CHECK, "--update-baseline", "--ordinary", "--cases", 300)
    run = command(*CHECK, "--ordinary")
    assert (run.status, [it["amounts"] for it in run.report["known"]]) == (0, ["extreme"])
    project("worse.py", SYSTEM.replace("{wrong}", "True"))
    assert command("check", "worse.py:System", "--seed", 0, "--ordinary").status == 1


def test_fuzz_takes_its_target_and_its_limit_from_the_settings(command, project, tmp_path):
    project("mine.py", SYSTEM.replace("{wrong}", "False"))
    assert "[tool.fitlaws] lists none" in command("fuzz").err
    project("pyproject.toml", '[tool.fitlaws]\ntargets = ["mine.py:System"]\nordinary = true')
    run = command("fuzz", "--for", "1s", "--workers", 1, "--json", "report.json")
    assert (run.status, run.report["checked"] > 0, (tmp_path / "extreme").exists()) == (0, True, False)


def test_pytest_can_be_limited_too(pytester):
    pytester.makepyfile(mine=SYSTEM.replace("{wrong}", "False"))
    arguments = ["--fitlaws", "mine.py:System", "--fitlaws-seed", "0", "--fitlaws-cases", "200"]
    assert pytester.runpytest_subprocess(*arguments, "--fitlaws-ordinary").ret == 0
    assert not (pytester.path / "extreme").exists()
    assert pytester.runpytest_subprocess(*arguments).ret == 1


class Truncates:
    """Wrong about any fraction, so a shrink that keeps the digits of an extreme one need not end there."""

    def __init__(self):
        self.dialect = {"fractions": 9}

    def has_resource(self, want, available):
        return has_resource(
            {kind: it if type(it) is list else it // 1 for kind, it in want.items()}, available
        )


def test_an_extreme_case_is_restated_before_it_is_shown():
    check = Check(PythonAdapter(Truncates(), 20))
    (verdict,) = check.judge.judge([question(Fraction(2, 10**9), Fraction(1, 10**9))])
    assert not check.identify(verdict).verdict.case.extreme


def test_a_later_ordinary_failure_takes_the_place_of_an_extreme_case():
    class TwoRanges:
        def has_resource(self, want, available):
            return has_resource(want, available) or want.get("gpu") in (2**60 + 1, 2**40 + 1)

    check, state = Check(PythonAdapter(TwoRanges(), 20)), State()
    for size in (2**60, 2**40):
        finding = check.identify(check.judge.judge([question(size + 1, size)])[0])
        state.apply(Reported(finding_record(finding, "t") | {"key": "new 1"}))
        assert check.findings == [finding]
        assert state.findings["new 1"]["case"]["want"] == finding.verdict.case.want == {"gpu": size + 1}


@pytest.mark.parametrize(("mutant", "extreme"), [("wraps-at-32-bits", False), ("compared-as-doubles", True)])
def test_a_fault_at_4_gib_is_ordinary_and_one_at_53_bits_is_not(mutant, extreme):
    check = Check(ReferenceAdapter(*MUTANTS[mutant].changes))
    check.search("has_resource", OPERATIONS["has_resource"].cases)
    assert [it.extreme for it in check.findings] == [extreme]


def test_a_saved_case_outside_the_dialect_is_never_sent(command, project, tmp_path):
    project("mine.py", SYSTEM.replace("{wrong}", "False") + "        dialect = {'max_amount': 1000}")
    project(".fitlaws/cases/old.json", question(2**60, 1).data)
    assert command(*CHECK, "--cases", 50).status == 0
    assert command("fuzz", "mine.py:System", "--for", "1s", "--workers", 1).status == 0
    assert command("replay", ".fitlaws/cases/old.json", "mine.py:System").status == 2
    assert not (tmp_path / "extreme").exists()
