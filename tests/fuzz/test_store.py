import re
import sqlite3
from contextlib import closing

import pytest

from fitlaws.errors import InputError
from fitlaws.fuzz.corpus import LIMIT, CorpusEntry
from fitlaws.fuzz.messages import Counted, Elapsed, NewBehaviour, Ready, Reported, Retired
from fitlaws.fuzz.state import Progress, State
from fitlaws.fuzz.store import FILE, Store

COUNTS = Counted({"checked": {"enforce": 5}})


def entries(start, count):
    return [
        NewBehaviour(CorpusEntry("enforce", 1, bytes(400), (mark,))) for mark in range(start, start + count)
    ]


def test_the_store_stops_growing(tmp_path):
    sizes = []
    with closing(Store(tmp_path)) as store:
        for number in range(20):
            store.update("t", [*entries(number * LIMIT, LIMIT), COUNTS, Elapsed(1000, 0)])
            sizes.append((tmp_path / FILE).stat().st_size)
        assert min(it.marks[0] for it in store.entries("t").values()) == 19 * LIMIT
    assert sizes[-1] <= sizes[1] * 1.1


def test_the_timeline_stays_short_and_spans_the_whole_search():
    progress = Progress()
    for _ in range(30_000):
        progress.advance(1000, 0, 0)
    times = [point[0] for point in progress.points]
    assert 100 < len(times) <= 240
    assert times == sorted(times)
    assert (times[0], times[-1]) == (1000, 30_000_000)


def test_two_connections_add_up_and_targets_stay_apart(tmp_path):
    with closing(Store(tmp_path)) as one, closing(Store(tmp_path)) as other:
        one.update("a", [COUNTS, *entries(0, 2)])
        other.update("b", [COUNTS])
        assert other.update("a", [COUNTS, *entries(1, 2)]).total.checked == 10
        assert (len(one.entries("a")), len(one.entries("b"))) == (3, 0)
        assert one.targets() == ["b", "a"]


def test_a_full_store_says_so_and_keeps_what_it_had(tmp_path):
    with closing(Store(tmp_path)) as store:
        store.update("t", [COUNTS])
        store._db.execute("PRAGMA max_page_count = 10")
        with pytest.raises(InputError, match="the disk is full"):
            store.update("t", [COUNTS, *entries(0, 500)])
        assert store.state("t").total.checked == 5


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + bytes(8192) + data[12288:],
        lambda data: data.replace(b'"enforce":5', b'"enforce":7'),
    ],
    ids=["other-file", "cut-short", "zeroed-pages", "one-digit"],
)
def test_a_damaged_store_is_named_and_left_as_it_is(tmp_path, damage):
    with closing(Store(tmp_path)) as store:
        store.update("t", [COUNTS, *entries(0, 100)])
    path = tmp_path / FILE
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    message = re.escape(f"{path}: is damaged")
    with pytest.raises(InputError, match=message), closing(Store(tmp_path)) as store:
        store.state("t")
    assert path.read_bytes() == damaged


def test_another_format_is_refused(tmp_path):
    Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="has format 99, and this release reads 1"):
        Store(tmp_path)


def test_a_file_in_the_folders_place_is_named(tmp_path):
    (tmp_path / "state").write_text("")
    with pytest.raises(InputError, match="cannot be written"):
        Store(tmp_path / "state")


def test_a_regression_that_one_worker_proved_is_not_retired_by_another():
    state = State()
    finding = {"key": "new 1", "id": "1", "law": "enforce.survivors-fit", "evidence": "New: …"}
    state.apply(Reported(finding))
    state.apply(Retired("new 1", "is now in the baseline"))
    assert state.new_findings() == [finding]
    state.apply(Ready({"edition": "next", "known": []}))
    state.apply(Retired("new 1", "is now in the baseline"))
    assert state.new_findings() == []
