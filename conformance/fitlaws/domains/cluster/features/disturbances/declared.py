"""The disturbances that a dialect can declare. Each is a trait of the same name."""

from typing import Literal, TypeAlias, get_args

from fitlaws.core.dialect import Choice, Dialect
from fitlaws.core.law import Skip, only_if
from fitlaws.core.registry import trait
from fitlaws.domains.cluster import hooks
from fitlaws.domains.cluster.choices import NODES, QUEUE
from fitlaws.domains.cluster.contents import Contents
from fitlaws.domains.cluster.features.finish import FINISH
from fitlaws.domains.cluster.features.restart import RESTART
from fitlaws.errors import Invalid
from fitlaws_models.disturbances import Disturbed
from fitlaws_models.events import CallTrouble, NewsTrouble, Trouble

Disturbance: TypeAlias = Literal["burst", "cancel", "fail", Trouble, "stray-news", "pinned", "bound"]

CALLS: tuple[Trouble, ...] = get_args(CallTrouble)
NEWS: tuple[Trouble, ...] = get_args(NewsTrouble)
WORDS: dict[str, str] = {
    "burst": "a burst",
    "cancel": "a task that is cancelled",
    "fail": "a task that fails",
    "failed-call": "a call that fails",
    "lost-reply": "a call whose reply is lost",
    "slow-call": "a slow call",
    "crash": "a crash during a call",
    "late-news": "late news",
    "reordered-news": "news out of order",
    "repeated-news": "news that comes twice",
    "lost-news": "lost news",
    "stray-news": "a report from the wrong worker",
    "pinned": "a task that is pinned to a node",
    "bound": "a task that arrives bound",
}

DISTURBANCES = Choice[tuple[str, ...]]("disturbances", tuple[Disturbance, ...], (), list(WORDS))

for _name, _words in WORDS.items():
    trait(_name, _words, "disturbance")

hooks.reference_rules(lambda playing: [Disturbed] if playing is None or playing[DISTURBANCES] else [])


def declares(*names: str) -> Skip:
    return only_if(
        lambda it: set(names) & set(it[DISTURBANCES]), f"the dialect's disturbances lack {', '.join(names)}"
    )


def promises_after(*names: str) -> Skip:
    return only_if(lambda it: it[QUEUE] != "none", "the dialect's queue promises nothing", declares(*names))


@hooks.outside
def _undeclared(found: Contents, dialect: Dialect) -> str | None:
    used = found.state.happened.intersection(WORDS) if found.events else set()
    return WORDS[min(lacking)] if (lacking := used.difference(dialect[DISTURBANCES])) else None


@hooks.validates_dialect
def _consistent(dialect: Dialect, op: str) -> None:
    for name in dialect[DISTURBANCES] if op == "history" else ():
        if name == "cancel" and not dialect[FINISH]:
            raise Invalid("dialect.disturbances", "`cancel` needs `finish`, by which a cancelled task stops")
        if name == "crash" and not dialect[RESTART]:
            raise Invalid("dialect.disturbances", "`crash` needs `restart`")
        if name in ("pinned", "bound") and not dialect[NODES]:
            raise Invalid("dialect.disturbances", f"`{name}` needs `nodes`")
