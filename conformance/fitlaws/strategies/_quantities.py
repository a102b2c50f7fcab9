"""A strategy for quantities. See docs/quantities.md."""

from __future__ import annotations

from fractions import Fraction

from hypothesis import strategies as st

from fitlaws.domains.quantities.dialect import notation_of, read_places
from fitlaws.domains.quantities.generate import quantity_text
from fitlaws.domains.quantities.reading import reading_of
from fitlaws.strategies._cluster import Declared, dialect_for
from fitlaws.strategies._source import HypothesisSource


def quantities(dialect: Declared = None, *, places: int = 0) -> st.SearchStrategy[tuple[str, Fraction]]:
    """Well-formed texts, each with its exact value, such as `("1.5Ki", 1536)`.

    Counted in units of 10^-places, they often lie at the limit, beyond it, or between two counts.
    """
    notation = notation_of(dialect_for("quantity", dialect))
    read_places(places, "places")

    @st.composite
    def valued(draw: st.DrawFn) -> tuple[str, Fraction]:
        text = quantity_text(HypothesisSource(draw), places, notation)
        reading = reading_of(text)
        assert reading is not None, text
        return text, reading.value

    return valued()
