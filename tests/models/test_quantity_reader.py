import pytest

from fitlaws_models.quantities import QuantityError, QuantityReader

LIMIT = 2**63 - 1


@pytest.mark.parametrize(
    ("text", "places", "count"),
    [
        ("1.5Gi", 0, 1_610_612_736),
        ("7Ei", 0, 8_070_450_532_247_928_832),
        ("1E", 0, 10**18),
        ("1E3", 0, 1000),
        ("+12e-1", 3, 1200),
        ("250m", 3, 250),
        ("3u", 9, 3000),
        ("3n", 9, 3),
        (".5k", 0, 500),
        ("5.M", 0, 5_000_000),
        ("-2T", 0, -2 * 10**12),
        ("9223372036854775807", 0, LIMIT),
        ("0e4294967296", 0, 0),
    ],
)
def test_exact_counts(text, places, count):
    assert QuantityReader(rounding="refuse").count(text, places) == count


@pytest.mark.parametrize(
    ("text", "up", "down"), [("1.1", 2, 1), ("-1.1", -2, -1), ("1n", 1, 0), ("1e-4294967296", 1, 0)]
)
def test_rounding(text, up, down):
    assert QuantityReader().count(text, 0) == up
    assert QuantityReader(rounding="down").count(text, 0) == down
    with pytest.raises(QuantityError, match="finer"):
        QuantityReader(rounding="refuse").count(text, 0)


@pytest.mark.parametrize("text", ["8Ei", "9223372036854775807.1", "1e4294967296"])
def test_beyond_the_limit(text):
    assert QuantityReader(overflow="saturate").count(text, 0) == LIMIT
    assert QuantityReader(overflow="saturate").count(f"-{text}", 0) == -LIMIT
    with pytest.raises(QuantityError, match="beyond"):
        QuantityReader().count(text, 0)


@pytest.mark.parametrize("text", ["", "Gi", ".", "1.2.3", "1K", "1 Gi", "1e", "1e3k", "٣", "1\n"])
def test_malformed(text):
    with pytest.raises(QuantityError, match="is not a"):
        QuantityReader().count(text, 0)


def test_sums():
    assert QuantityReader().total([LIMIT - 1, 1]) == LIMIT
    assert QuantityReader(sum_overflow="saturate").total([LIMIT, 1]) == LIMIT
    with pytest.raises(QuantityError, match="beyond"):
        QuantityReader().total([LIMIT, 1])


@pytest.mark.parametrize(
    ("count", "places", "text"),
    [(0, 0, "0e-0"), (1500, 3, "1500e-3"), (-15, 1, "-15e-1")],
)
def test_printing(count, places, text):
    assert QuantityReader().show(count, places) == text
