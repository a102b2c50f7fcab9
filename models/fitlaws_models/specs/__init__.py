"""Resource specs: what a user writes, what it asks for, and which offers will do."""

from fitlaws_models.specs.matching import Offer, combine, fits, fits_shares
from fitlaws_models.specs.meaning import demand, normalise
from fitlaws_models.specs.syntax import dump, load, parse, parse_need, validate, write_request
from fitlaws_models.specs.values import Condition, InvalidSpec, Kind, Range, Request, Rules, Spec

__all__ = [
    "Condition",
    "InvalidSpec",
    "Kind",
    "Offer",
    "Range",
    "Request",
    "Rules",
    "Spec",
    "combine",
    "demand",
    "dump",
    "fits",
    "fits_shares",
    "load",
    "normalise",
    "parse",
    "parse_need",
    "validate",
    "write_request",
]
