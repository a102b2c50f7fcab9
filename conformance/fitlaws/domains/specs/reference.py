"""The reference's answers to `spec` and `match`. Mutants override the methods of `SpecSystem`."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache, reduce

from fitlaws.core.dialect import Dialect
from fitlaws.core.registry import compose
from fitlaws.domains.specs.cases import Match, SpecSteps, StepOutcome
from fitlaws.domains.specs.dialect import SPEC, Kind, SpecDialect, spec_dialect
from fitlaws.domains.specs.neutral import Written
from fitlaws.errors import Refused
from fitlaws.shimkit.runner import describe_exception
from fitlaws_models import specs
from fitlaws_models.specs import InvalidSpec, Offer, Request, Rules, Spec


class SpecSystem:
    """The model of specs, set up for one dialect."""

    def __init__(self, dialect: SpecDialect) -> None:
        self.dialect = dialect
        exact = dialect.number == "exactly"
        self.rules = Rules(
            kinds={name: _kind(kind, exact) for name, kind in dialect.kinds.items()},
            describes={detail: kind for kind in dialect.kinds for detail in dialect.details(kind)},
            exact=exact,
            group_defaults=dialect.groups == "defaulted",
        )

    def parse(self, written: Written) -> Spec:
        return specs.parse(written, self.rules)

    def normalise(self, spec: Spec) -> Spec:
        return specs.normalise(spec, self.rules)

    def validate(self, spec: Spec) -> None:
        specs.validate(spec, self.rules)

    def dump(self, spec: Spec) -> str:
        return specs.dump(spec)

    def load(self, stored: str) -> Spec:
        return specs.load(stored, self.rules)

    def demand(self, spec: Spec) -> tuple[Request, ...]:
        return specs.demand(spec, self.rules)

    def explain(self, spec: Spec) -> str:
        return f"waiting for {self.demand(spec)}"

    def combine(self, first: Request, second: Request) -> Request:
        return specs.combine(first, second)

    def fits(self, request: Request, offer: Offer, route: str) -> bool:
        return specs.fits(request, offer, self.rules)

    def fits_shares(self, request: Request, offer: Offer, shares: int) -> bool:
        return specs.fits_shares(request, offer, shares, self.rules)


@lru_cache(maxsize=256)
def system_for(changes: tuple[type, ...], playing: Dialect | None) -> SpecSystem:
    """The reference or a mutant of it. Specs are written in a system's own kinds, so it can play another."""
    return compose(SpecSystem, changes)(
        spec_dialect(Dialect() | {SPEC: SPEC.reference} if playing is None else playing)
    )


def _kind(kind: Kind, exact: bool) -> specs.Kind:
    default = specs.parse_need(kind.default, {}, exact)
    return specs.Kind(
        default=default,
        implied=specs.parse_need(kind.implied, {}, exact),
        null=default if kind.null == "default" else specs.parse_need(None, {}, exact),
        step=Fraction(kind.step),
        units={unit: Fraction(size) for unit, size in kind.units.items()},
        divided=kind.divided,
    )


class _Run:
    """One spec on its way through a system."""

    def __init__(self, system: SpecSystem, case: SpecSteps) -> None:
        self._system, self._written, self._stored = system, case.spec or {}, case.stored or ""

    def take(self, step: str) -> object:
        system = self._system
        match step:
            case "parse":
                return self._keep(system.parse(self._written))
            case "normalise":
                return self._keep(system.normalise(self._spec))
            case "load":
                return self._keep(system.load(self._stored))
            case "dump":
                self._stored = system.dump(self._spec)
                return self._stored
            case "demand":
                return [specs.write_request(request) for request in system.demand(self._spec)]
            case "explain":
                return system.explain(self._spec)
        system.validate(self._spec)
        return None

    def _keep(self, spec: Spec) -> str:
        """Returns the view, which owes nothing to `dump`: otherwise a loss in storage could not show."""
        self._spec = spec
        return " | ".join(_view(request) for request in (spec.request, *spec.groups))


def _view(request: Request) -> str:
    needs = (f"{kind}={need and f'{need.min}..{need.max}'}" for kind, need in request.resources.items())
    conditions = (
        f"{name}={each and (each.negated, sorted(each.values))}" for name, each in request.attributes.items()
    )
    return " ".join([*needs, *conditions])


def answer_spec(system: SpecSystem, case: SpecSteps) -> list[StepOutcome]:
    run = _Run(system, case)
    outcomes: list[StepOutcome] = []
    try:
        for step in case.steps:
            outcomes.append({"result": run.take(step)})
    except InvalidSpec as refusal:
        outcomes.append({"error": {"type": "refused", "message": str(refusal)}})
    except Exception as crash:
        outcomes.append({"error": {"type": "crash", "message": describe_exception(crash)}})
    return outcomes


def answer_match(system: SpecSystem, case: Match) -> dict[str, bool]:
    offer = case.offer
    try:
        requests = [system.demand(system.parse(spec))[0] for spec in case.specs]
    except InvalidSpec as refusal:
        raise Refused(str(refusal)) from None
    request = reduce(system.combine, requests)
    machine = Offer(offer["resources"], offer["attributes"])
    answers = {route: system.fits(request, machine, route) for route in system.dialect.routes_of("whole")}
    if "shares" in offer:
        fits = system.fits_shares(request, machine, offer["shares"])
        answers |= dict.fromkeys(system.dialect.routes_of("share"), fits)
    return answers
