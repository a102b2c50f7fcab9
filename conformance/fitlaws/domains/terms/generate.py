"""Cases of `parse_resources`: well-formed terms, at times with one mistake that a person might make."""

from __future__ import annotations

from fitlaws.core.dialect import Dialect
from fitlaws.core.source import Source
from fitlaws.domains.cluster.options import IDS, LOOKALIKE_KINDS, USUAL_KINDS
from fitlaws.domains.terms.case import ParseResources

_ODD_IDS = ("1.5", "0x1", "1a", "1_0", "GPU-1", "gpu-1", "a b", "-", "1e3")
_NUMERALS = ("+2", "007", "0", "-0")
_MISTAKES = ("negative", "oversized", "two-numbers", "mixed", "repeated-id", "empty-half", "malformed")


def generate(source: Source, dialect: Dialect) -> ParseResources:
    odd = source.feature("odd-value", 0.3)
    names = LOOKALIKE_KINDS if source.feature("lookalike", 0.15) else USUAL_KINDS
    terms = []
    for kind in names[: source.between(1, source.size(3))]:
        if source.chance(0.5):
            ids = source.sample(_ODD_IDS if odd else IDS[:5], source.between(1, 3))
            terms += [f"{kind}={each}" for each in ids]
        elif odd:
            terms.append(f"{kind}={source.pick((*_NUMERALS, 2**31, 2**53 + 1, 2**63 - 1))}")
        else:
            terms.append(f"{kind}={source.between(1, 100)}")
    mistakes = [name for name in _MISTAKES if source.feature(name, 0.06)]
    if mistakes:
        terms += _mistake(source, source.pick(mistakes))
    if source.feature("spaces", 0.2):
        terms = [f" {term.replace('=', ' = ')} " if source.chance(0.6) else term for term in terms]
    return ParseResources(source.sample(terms, len(terms)))


def _mistake(source: Source, name: str) -> list[str]:
    number = source.between(1, 9)
    options = {
        "negative": [[f"disk=-{number}"]],
        "oversized": [[f"disk={2**63}"], [f"disk={2**64 + number}"]],
        "two-numbers": [["disk=1", f"disk={number}"]],
        "mixed": [[f"disk={number}", "disk=A"]],
        "repeated-id": [["disk=A", "disk=A"], ["disk=A", "disk=B", "disk=A"]],
        "empty-half": [["disk="], [f"={number}"]],
        "malformed": [["disk"], [f"disk=A={number}"]],
    }
    return source.pick(options[name])
