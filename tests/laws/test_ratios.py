from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from fitlaws.core.wire import exact
from fitlaws.domains.cluster.ratios import Ratio, over_one_denominator, quotient

NUMBERS = st.builds(
    lambda top, bottom: exact(Fraction(top, bottom)),
    st.integers(-5, 5) | st.integers(-(2**70), 2**70),
    st.sampled_from([1, 1, 2, 3, 4, 5, 10, 1000, 10**9, 10**30]),
)
seeded = settings(derandomize=True, database=None, deadline=None)


@seeded
@given(st.lists(NUMBERS, min_size=1), NUMBERS, NUMBERS)
def test_a_ratio_gives_what_fractions_do(added, taken, other):
    total, right = Ratio(added[0]), exact(sum(added) - taken)
    for it in added[1:]:
        total.add(it)
    total.take(Ratio(taken))
    assert repr(total.number()) == repr(right)
    assert total.compare(right) == 0
    assert (total.compare(other) < 0, total.compare(other) > 0) == (right < other, right > other)


@seeded
@given(st.lists(NUMBERS))
def test_numbers_over_one_denominator_keep_their_values(numbers):
    tops, bottom = over_one_denominator(numbers)
    assert [quotient(it, bottom) for it in tops] == numbers
