"""Strategies for neutral specs and for offers. See docs/specs.md."""

from __future__ import annotations

from hypothesis import strategies as st

from fitlaws.core.wire import plain
from fitlaws.domains.specs.dialect import spec_dialect
from fitlaws.domains.specs.limits import spec_limits
from fitlaws.domains.specs.match.generate import offer_near
from fitlaws.domains.specs.neutral import Written, demanding, read_spec
from fitlaws.domains.specs.spec.generate import SpecWriter
from fitlaws.errors import Invalid
from fitlaws.strategies._cluster import Declared, dialect_for
from fitlaws.strategies._source import HypothesisSource


def specs(dialect: Declared = None, *, nonsense: bool = True) -> st.SearchStrategy[Written]:
    """Neutral specs, with nulls, zeros, empty maps and optional fields in combination.

    Without `nonsense`, no amount is negative, non-finite, inexact or huge, and no range is inverted.
    """
    chosen = spec_dialect(dialect_for("spec", dialect))

    @st.composite
    def written(draw: st.DrawFn) -> Written:
        return SpecWriter(HypothesisSource(draw), chosen, nonsense=float(nonsense)).spec()

    return written()


def offers(spec: Written | None = None, dialect: Declared = None) -> st.SearchStrategy[Written]:
    """Offers that only just do for a spec, or for one of its groups, or only just do not."""
    chosen = spec_dialect(dialect_for("match", dialect))
    written = read_spec(plain(spec or {}), "spec")
    for reason in spec_limits(written, chosen):
        raise Invalid("spec", f"in this dialect, {reason}")

    @st.composite
    def near(draw: st.DrawFn) -> Written:
        source = HypothesisSource(draw)
        return offer_near(source, [source.pick(demanding(written))], chosen)

    return near()
