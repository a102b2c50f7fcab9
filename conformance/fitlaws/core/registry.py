"""Every operation, law, mutant and trait. The bundled domains register theirs as a third party does."""

import ast
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.resources import files
from inspect import isbuiltin
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from attrs import frozen

from fitlaws.core import codec, shape
from fitlaws.core.dialect import CHOICES, UNCHECKED, Dialect
from fitlaws.core.exchange import Expectation
from fitlaws.core.law import ALWAYS, FollowUp, Law, LawResult, Skip
from fitlaws.core.operation import AnyOperation, Case
from fitlaws.core.wire import Data
from fitlaws.errors import Invalid

T = TypeVar("T")
Role: TypeAlias = Literal["route", "decisive", "disturbance", None]
Change = TypeVar("Change", bound=type)
Check = TypeVar("Check", bound=Callable[[Any], LawResult | FollowUp | Expectation])


class Register(Mapping[str, T], Generic[T]):
    """Looking into one loads the domains, so that a command which needs none starts quickly."""

    _loaded = False

    def __init__(self) -> None:
        self.so_far: dict[str, T] = {}

    def _all(self) -> dict[str, T]:
        if not Register._loaded:
            import_module("fitlaws.domains")
            Register._loaded = True
        return self.so_far

    def __getitem__(self, name: str) -> T:
        return self._all()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())


@frozen
class Mutant:
    name: str
    as_if: str
    """Completes the sentence "Behaves as if …"."""
    family: str
    changes: tuple[type, ...]
    """Subclasses of the reference's classes. Several mutants combine by inheritance."""
    parts: tuple[str, ...] = ()
    """For a combination, the mutants that it is made of."""


@frozen
class Trait:
    words: str
    """Completes the sentence "Fails with …"."""
    role: Role = None
    """A route is an event by which a history reaches a state: a fault that needs one can often do with
    another. A decisive trait should change nothing, so a failure that needs one has a cause of its own.
    A disturbance is decisive too, and a finding always says which it needs."""


OPERATIONS = Register[AnyOperation]()
"""Those that an adapter answers, in the order in which a check runs them."""
JUDGED = Register[AnyOperation]()
"""Also `upgrade`, which two adapters answer between them."""
LAWS = Register[Law]()
MUTANTS = Register[Mutant]()
TRAITS = Register[Trait]()

HOW_TO_LOAD = "If it is a law of your own, list its file or module under `laws` in [tool.fitlaws]."


def add_operation(operation: AnyOperation) -> None:
    operation.case.operation = JUDGED.so_far[operation.name] = operation
    if operation.result is not None:
        OPERATIONS.so_far[operation.name] = operation
    _sort_laws()


def add_law(new: Law) -> None:
    assert new.name not in LAWS.so_far, new.name
    LAWS.so_far[new.name] = new
    _sort_laws()


def _sort_laws() -> None:
    ranked = sorted(LAWS.so_far.values(), key=lambda it: it.rank)
    for op, operation in JUDGED.so_far.items():
        operation.laws[:] = [it for it in ranked if it.op == op]
        for each in operation.laws:
            LAWS.so_far[each.name] = LAWS.so_far.pop(each.name)


def known_law(value: object, place: str) -> str:
    if (name := shape.text(value, place)) not in LAWS:
        raise Invalid(place, f"unknown value {name!r}; {shape.suggestion(name, LAWS)}\n{HOW_TO_LOAD}")
    return name


def meaning_of(check: Callable[..., object]) -> str:
    """Its docstring. A compiled function has lost that, but its source is installed beside it."""
    return _docstrings(check.__module__)[check.__name__] if isbuiltin(check) else check.__doc__ or ""


@cache
def _docstrings(module: str) -> dict[str, str]:
    package, _, name = module.rpartition(".")
    tree = ast.parse(files(package).joinpath(f"{name}.py").read_bytes())
    return {it.name: ast.get_docstring(it) or "" for it in tree.body if isinstance(it, ast.FunctionDef)}


def law(name: str, example: str, skip: Skip = ALWAYS, rank: int = 10) -> Callable[[Check], Check]:
    """Registers a function as a law. Its docstring says what the law means."""

    def register(check: Check) -> Check:
        add_law(Law(name, meaning_of(check), example, check, skip, rank))
        return check

    return register


def no_crash(op: str, example: str, check: Callable[[Any], LawResult] = lambda exchange: None) -> None:
    """The law that every operation has first. The engine itself breaks it when an answer is a crash."""
    meaning = "A valid request is answered or cleanly refused, and never crashes the system."
    add_law(Law(f"{op}.no-crash", check.__doc__ or meaning, example, check, rank=0))


def mutant(name: str, as_if: str, family: str) -> Callable[[Change], Change]:
    """Registers a subclass of a class in `fitlaws_models` that has one realistic fault."""

    def register(change: Change) -> Change:
        assert name not in MUTANTS.so_far, name
        MUTANTS.so_far[name] = Mutant(name, as_if, family, (change,))
        return change

    return register


def combination(name: str, *parts: str) -> None:
    """Registers faults that are known to occur together."""
    members = [MUTANTS.so_far[part] for part in parts]
    changes = tuple(change for member in members for change in member.changes)
    as_if = " and ".join(member.as_if for member in members)
    MUTANTS.so_far[name] = Mutant(name, as_if, members[0].family, changes, parts)


def compose(base: type[T], changes: tuple[type, ...]) -> type[T]:
    """A class of the reference, with those of the changes that belong to it."""
    own = [change for change in changes if any(parent in base.__mro__ for parent in change.__mro__[1:-1])]
    return type(base.__name__, (*own, base), {}) if own else base


def trait(name: str, words: str = "", role: Role = None) -> None:
    if words or name not in TRAITS.so_far:
        TRAITS.so_far[name] = Trait(words or name, role)


def traits(names: str) -> None:
    """Registers traits whose names are words enough."""
    for name in names.split():
        trait(name)


def read_case(data: object) -> Case:
    """A request's `id` is ignored, so that a logged request can be replayed."""
    fields = {key: value for key, value in shape.mapping(data, "").items() if key not in ("id", "$schema")}
    if (protocol := fields.pop("protocol", 1)) != 1:
        raise shape.wrong("protocol", "1, the only protocol that this release of fitlaws reads", protocol)
    if "op" not in fields:
        raise Invalid("", "the field 'op' is missing, so this is not a case")
    operation = JUDGED[shape.one_of(fields.pop("op"), "op", JUDGED)]
    case: Case = operation.validate(codec.read(fields, operation.case))
    return case


def trusted_case(data: Data) -> Case:
    """A case that fitlaws wrote itself, and that therefore needs no validation."""
    case: Case = codec.read({key: it for key, it in data.items() if key != "op"}, JUDGED[data["op"]].case)
    return case


def read_dialect(declared: Mapping[str, object] | None, op: str) -> Dialect:
    """The dialect that a declaration gives to one operation."""
    operation = JUDGED[op]
    general = shape.record(dict(declared or {}), "dialect", optional=[*CHOICES, "per_operation", "sources"])
    codec.read(general.pop("sources", None), Mapping[str, str], "dialect.sources")  # type: ignore[type-abstract]
    overrides = shape.mapping(general.pop("per_operation", None) or {}, "dialect.per_operation")
    own = f"dialect.per_operation.{op}"
    dialect = Dialect()
    for place, choices in (
        ("dialect", general),
        (own, shape.record(overrides.get(op) or {}, own, (), CHOICES)),
    ):
        for name, value in choices.items():
            if value is not None:
                choice = CHOICES[name]
                dialect[choice] = codec.read(value, choice.type, f"{place}.{name}")  # type: ignore[arg-type]
                if mistake := choice.mistake(dialect[choice]):
                    raise Invalid(f"{place}.{name}", mistake)
    for name, reason in dialect[UNCHECKED].items():
        if known_law(name, "dialect.unchecked").endswith(".no-crash") or not reason.strip():
            raise Invalid(f"dialect.unchecked.{name}", "needs a reason, and a law other than no-crash")
    operation.check_dialect(dialect)
    return dialect
