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


def batches(seconds, count, pipelined=True):
    adapter = ReferenceAdapter()
    adapter.pipelined = pipelined
    picker = CasePicker(Judge(adapter), {"has_resource": 1}, "seed", [])
    for _ in range(count):
        batch = picker.next()
        batch.seconds, batch.verdicts = seconds * len(batch.cases), list(batch.cases)
        picker.took(batch)
        yield batch


@pytest.mark.parametrize(("seconds", "most"), [(0.0002, 150), (0.004, 37)])
def test_a_batch_takes_a_moment_and_has_a_limit(seconds, most):
    assert max(len(it.cases) for it in batches(seconds, 60)) == most


@pytest.mark.parametrize(("seconds", "most"), [(0.00002, 250), (0.0002, 56), (0.004, 37)])
def test_in_process_a_batch_stays_small_however_long_the_search(seconds, most):
    sizes = [len(it.cases) for it in batches(seconds, 400, pipelined=False)]
    assert max(sizes) == pytest.approx(most, abs=1)


def test_batches_grow_with_the_search_and_stay_a_hundredth_of_it():
    sent, sizes = 0, []
    for batch in batches(0.0001, 400):
        assert len(batch.cases) <= max(150, sent / 100)
        sent += len(batch.cases)
        sizes.append(len(batch.cases))
    assert sent > 90_000
    assert max(sizes) == 800


@pytest.mark.parametrize(("seconds", "share"), [(0.002, 1), (0.0005, 0.3), (0.0001, 0.06)])
def test_the_first_cases_are_all_kept_as_examples_and_then_so_many_a_second(seconds, share):
    every = list(batches(seconds, 300))
    assert all(it.examples == it.verdicts for it in every[:10])
    kept, cases = sum(len(it.examples) for it in every[100:]), sum(len(it.cases) for it in every[100:])
    assert share <= kept / cases < share + 0.04  # Each batch rounds up.
