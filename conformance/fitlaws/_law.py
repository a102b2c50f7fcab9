"""Laws that users add. Imports are late, to keep `import fitlaws` light."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from fitlaws.errors import Interruption, LawError

if TYPE_CHECKING:
    from fitlaws.core.exchange import Exchange
    from fitlaws.core.law import LawResult
    from fitlaws.core.operation import Case

Predicate = Callable[..., object]
Check = TypeVar("Check", bound=Predicate)

DEFINED: dict[str, Predicate] = {}
"""The function of each law that was added."""


def law(name: str, when: Predicate | None = None) -> Callable[[Check], Check]:
    """Add a law, by decorating a function `check(case, answer)` whose docstring says what the law means.

        @fitlaws.law("history.few-wait")
        def few_wait(case, answer):
            "At most ten tasks wait."
            assert len(answer[-1]["pending"]) <= 10, "more than ten tasks wait"

    `name` begins with the operation. Both arguments are copies, as plain data in the protocol's form. A
    failed `assert`, or returning False, breaks the law. `when(case, answer)` says which cases test it.
    """
    import inspect
    import re

    from fitlaws.core.law import Law
    from fitlaws.core.registry import LAWS, OPERATIONS, add_law
    from fitlaws.core.shape import suggestion

    if not (isinstance(name, str) and re.fullmatch(r"\w+\.[\w-]+", name)):
        raise LawError(name, 'needs a name such as "history.my-law": an operation, a dot and a word')
    if (op := name.partition(".")[0]) not in OPERATIONS:
        raise LawError(name, f"has the unknown operation {op!r}; {suggestion(op, OPERATIONS)}")
    if sys.flags.optimize:
        raise LawError(name, "cannot be checked under `python -O` or PYTHONOPTIMIZE, which drop asserts")

    def register(check: Check) -> Check:
        lazy = (inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction)
        if not inspect.isfunction(check) or any(test(it) for test in lazy for it in (check, when)):
            raise LawError(name, "needs a plain function, not a generator, an async function or an object")
        if name not in LAWS:
            meaning = " ".join((check.__doc__ or name).split())
            example = "see {}, line {}.".format(*place_of(check))
            add_law(Law(name, meaning, example, lambda it: _judge(name, check, when, it), required=True))
            DEFINED[name] = check
        elif name not in DEFINED or not _same(DEFINED[name], check):
            raise LawError(name, f"has a name that is taken, by: {LAWS[name].meaning}")
        return check

    return register


def place_of(check: Predicate) -> tuple[str, int]:
    import inspect

    code = inspect.unwrap(check).__code__
    return os.path.realpath(code.co_filename), code.co_firstlineno


def _same(old: Predicate, new: Predicate) -> bool:
    """A file that is loaded again makes new code. One that makes two laws in a loop does not."""
    alike = (old.__closure__, old.__defaults__) == (new.__closure__, new.__defaults__)
    return place_of(old) == place_of(new) and (alike or old.__globals__ is not new.__globals__)


def _judge(
    name: str, check: Predicate, when: Predicate | None, exchange: Exchange[Case, object]
) -> LawResult:
    import traceback

    from fitlaws.core.codec import write
    from fitlaws.core.law import UNTESTED, Failure, Violation
    from fitlaws.core.wire import plain, show
    from fitlaws.shimkit.runner import describe_exception

    case, answer = exchange.case.data, write(exchange.answer)
    try:
        if isinstance(exchange.answer, Failure) or (
            when is not None and not when(plain(case), plain(answer))
        ):
            return UNTESTED
        try:
            result, detail = check(plain(case), plain(answer)), "the law returned False"
        except AssertionError as error:  # pytest puts its own account of the assert after the message.
            line = traceback.extract_tb(error.__traceback__)[-1].line or "an assert failed"
            result, detail = False, " ".join((str(error).partition("\nassert ")[0] or line).split())
    except (KeyboardInterrupt, Interruption):
        raise
    except BaseException as error:  # Even sys.exit() or pytest.skip() must not pass for a verdict.
        trouble = f"raised {describe_exception(error)}"
    else:
        if result is None or result is True:
            return None
        if result is False:
            return Violation("broken", detail, step=max(exchange.case.operation.steps(exchange.case) - 1, 0))
        trouble = f"returned {result!r:.60}, not None, True or False"
    raise LawError(name, f"{trouble}\n  case    {show(case, 2000)}\n  answer  {show(answer, 2000)}")
