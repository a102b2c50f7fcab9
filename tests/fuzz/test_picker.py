import pytest

from fitlaws.adapters.reference import ReferenceAdapter
from fitlaws.engine.judge import Judge
from fitlaws.fuzz.picker import CasePicker


@pytest.mark.parametrize(("seconds", "largest"), [(0.002, 6), (0.05, 3)])
def test_a_very_slow_system_is_spared_the_largest_cases(monkeypatch, seconds, largest):
    monkeypatch.setattr("fitlaws.fuzz.picker._CASES_PER_GROWTH", 1)
    picker, growths = CasePicker(Judge(ReferenceAdapter()), {"has_resource": 1}, "seed", []), set()
    for _ in range(400):
        batch = picker.next()
        batch.seconds = seconds * len(batch.cases)
        picker.took(batch)
        growths |= {tape.growth for tape in batch.tapes}
    assert max(growths) == largest


@pytest.mark.parametrize(("seconds", "share"), [(0.002, 1 / 5), (0.0005, 1 / 30), (0.00002, 0.003)])
def test_the_quicker_the_system_the_fewer_cases_have_their_choices_recorded(seconds, share):
    picker, cases, tapes = CasePicker(Judge(ReferenceAdapter()), {"has_resource": 1}, "seed", []), 0, 0
    while cases < 40_000:
        batch = picker.next()
        batch.seconds = seconds * len(batch.cases)
        picker.took(batch)
        cases, tapes = cases + len(batch.cases), tapes + len(batch.tapes)
    assert tapes / cases == pytest.approx(share, rel=0.2)
