"""Serve the `ADAPTER` object of a shim file over protocol 1: `python runner.py SHIM.py`.

This script runs in the environment of the system under test, which may be old and has no fitlaws. So it
keeps to the standard library of Python 3.8, and leaves no folder of ours on `sys.path`, where it could
shadow the system. A shim reaches the files beside it by relative import: `from . import specs`.

fitlaws imports it too, so that a history is played, and a crash reads, the same wherever the system runs.
"""

from __future__ import annotations

import os
import sys

if __name__ == "__main__" and sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
    del sys.path[0]

import difflib
import importlib.util
import inspect
import json
import math
import numbers
import re
import traceback
import types
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import nullcontext, suppress
from decimal import Decimal
from fractions import Fraction
from functools import partial
from json.encoder import encode_basestring_ascii as quoted
from typing import Any, BinaryIO

PROTOCOL = 1
PACKAGE = "_fitlaws_shim"
ERROR_TYPES = {"Refused": "refused", "AdapterError": "adapter"}
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
BUNDLED = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "targets", "")
WRONG_ARGUMENTS = re.compile(r"\(\) (got an unexpected|got multiple|takes|missing \d+ required) ")
FACTORY = "new_system"
PACKAGE_VARIABLE = "FITLAWS_PACKAGE"
TRACERS: list[Any] = []
OPT_OUTS = {  # The events that are sent unless the dialect makes this choice.
    "on_node": ("nodes", False),
    "on_finish": ("finish", False),
    "on_restart": ("restart", False),
    "on_remove": ("node_remove", "unsupported"),
}


class AdapterError(Exception):
    """The request could not be put to the system, or its answer cannot be written."""


class Nonsense(Exception):
    """The system did something that no answer can express."""


def encode(value: object) -> str:
    """JSON text for a result. The `json` module cannot write a decimal exactly."""
    if isinstance(value, str):
        return quoted(value)
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, (int, float, Decimal, numbers.Real)):
        return encode_number(value)
    if isinstance(value, (dict, Mapping)):
        return "{" + ",".join(encode_member(key, item) for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(encode, value)) + "]"
    if isinstance(value, Set):
        return "[" + ",".join(sorted(map(encode, value))) + "]"
    if isinstance(value, BaseException):  # How a step of a spec ended.
        error = describe(value)
        if error["type"] == "adapter":
            raise AdapterError(error["message"])
        return encode(error)
    raise AdapterError(f"the result holds a {type(value).__name__}, which is not plain data")


def encode_member(key: object, value: object) -> str:
    if not isinstance(key, str):
        raise AdapterError(f"the result has the key {key!r}, which is not text")
    return f"{quoted(key)}:{encode(value)}"


def encode_number(value: Any) -> str:
    if isinstance(value, (int, numbers.Integral)):
        return str(int(value))
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    if isinstance(value, Fraction):
        # A denominator of 2^a * 5^b needs max(a, b) places, which is less than its length in bits.
        for places in range(value.denominator.bit_length()):
            scaled = value * 10**places
            if scaled.denominator == 1:
                return format(Decimal(f"{scaled.numerator}e-{places}"), "f")
    if isinstance(value, Decimal) or not math.isfinite(value):
        raise AdapterError(f"the result holds {value}, which is not a JSON number")
    return repr(float(value))


def hello(adapter: Any, protocol: object) -> dict[str, object]:
    if protocol != PROTOCOL:
        raise AdapterError(f"this adapter speaks protocol {PROTOCOL}, not {protocol}")
    result: dict[str, object] = {"name": type(adapter).__name__, "operations": list(adapter.operations)}
    result["coverage"] = True
    for field in ("name", "version", "dialect", "cases"):
        if getattr(adapter, field, None) is not None:
            result[field] = getattr(adapter, field)
    return result


def call(adapter: Any, fields: dict[str, Any], bundled: bool) -> Any:
    operation = fields.pop("op", None)
    if operation == "hello":
        return hello(adapter, fields.get("protocol"))
    if operation == "functions":
        return own_tracer(adapter).functions()
    if operation not in list(adapter.operations) or not (method := method_for(adapter, operation)):
        raise AdapterError(f"this adapter has no operation {operation!r}")
    result = complete(invoke(method, operation, fields))
    if bundled:
        check_sense(operation, result)
    return result


def method_for(adapter: object, operation: str) -> Callable[..., object] | None:
    method, factory = getattr(adapter, operation, None), getattr(adapter, FACTORY, None)
    if operation == "history" and not callable(method) and callable(factory):
        return partial(play, adapter, factory)
    return method if callable(method) else None


def invoke(method: Callable[..., object], name: str, fields: Mapping[str, object]) -> object:
    try:
        return method(**fields)
    except TypeError as error:
        check_arguments(error, method, name, fields)
        raise


def check_arguments(
    error: TypeError, method: Callable[..., object], name: str, fields: Mapping[str, object]
) -> None:
    """A method that cannot take the request is the adapter's fault, not a crash of the system."""
    try:
        if len(places(error)) == 1 or WRONG_ARGUMENTS.search(text_of(error)):
            inspect.signature(method).bind(**fields)
    except (TypeError, ValueError):
        wanted = f"it must be {name}({', '.join(fields)}), with these names"
        raise AdapterError(f"{name}() cannot take this request; {wanted}: {error}") from None


def complete(result: object) -> object:
    """A coroutine gets an event loop of its own, and the tasks that it leaves are cancelled."""
    if not inspect.iscoroutine(result):
        return result
    import asyncio  # Slow to import, and most adapters never need it.

    outer = asyncio._get_running_loop()
    try:
        return asyncio.run(result)
    finally:  # A timeout may cut asyncio's own clean-up short, and the next case must not crash for that.
        asyncio._set_running_loop(outer)


def allowed_events(adapter: object) -> list[str]:
    """The methods of the events in `OPT_OUTS` that the adapter's dialect does not keep away."""
    general = getattr(adapter, "dialect", None) or {}
    own = (general.get("per_operation") or {}).get("history") or {}
    layers = [*general.items(), *own.items()]
    choices = {key: value for key, value in layers if value is not None}
    if choices.get("nodes") is False:
        choices["node_remove"] = "unsupported"
    return [name for name, (choice, off) in OPT_OUTS.items() if choices.get(choice) != off]


def play(adapter: object, factory: Callable[[], object], events: list[dict[str, Any]]) -> object:
    """`history` on a live system. A plain one gets no event loop, so that it may run one of its own."""
    bursts = [event.get("events", [event]) for event in events]
    steps = [[(f"on_{it.pop('event')}", it) for it in burst] for burst in bursts]
    sent = [name for step in steps for name, _ in step]
    names = list(dict.fromkeys(["on_submit", *allowed_events(adapter), *sent, "observe"]))

    def is_async(it: object) -> bool:
        methods = [it, *(getattr(it, name, None) for name in [*names, "close"])]
        return inspect.iscoroutine(it) or any(map(inspect.iscoroutinefunction, methods))

    async def do(method: Callable[..., object], name: str, **fields: object) -> object:
        result = invoke(method, name, fields)
        if inspect.iscoroutine(result) and not looped:
            result.close()
            raise AdapterError(f"{name}() returned a coroutine, so define it with `async def`")
        return await result if inspect.iscoroutine(result) else result

    async def run() -> list[object]:
        system = await do(make, FACTORY)
        close, seen = getattr(system, "close", lambda: None), []
        try:
            methods = require(system, names)
            for step in steps:
                for name, fields in step:
                    await do(methods[name], name, **fields)
                seen.append(snapshot(await do(methods["observe"], "observe")))
        except BaseException:
            with suppress(Exception):  # The first failure is the one to report.
                await do(close, "close")
            raise
        await do(close, "close")
        return seen

    make = factory
    if not (looped := is_async(factory)):
        made = invoke(factory, FACTORY, {})
        make, looped = lambda: made, is_async(made)
    try:
        return run() if looped else run().send(None)  # With nothing to wait for, it ends in one step.
    except StopIteration as end:
        return end.value


def require(system: object, names: list[str]) -> dict[str, Callable[..., object]]:
    """Says all that is missing at once, whichever events this history has."""
    methods = {name: it for name in names if callable(it := getattr(system, name, None))}
    advice = []
    for name in (it for it in names if it not in methods):
        advice.append(f"\n  add {name}()")
        if name in OPT_OUTS:
            advice.append(", or declare {!r}: {!r} in the dialect".format(*OPT_OUTS[name]))
        others = [it for it in dir(system) if it[0] != "_" and it not in (*names, *OPT_OUTS, "close")]
        advice += [f"; is {it!r} meant to be {name!r}?" for it in difflib.get_close_matches(name, others, 1)]
    if advice:
        raise AdapterError(f"the {type(system).__name__} from {FACTORY}() lacks methods:{''.join(advice)}")
    return methods


def snapshot(value: object) -> object:
    """A copy that later events cannot change. `deepcopy` takes neither views nor generators."""
    if isinstance(value, (str, int, bytes)) or not isinstance(value, Iterable):
        return value
    if isinstance(value, Mapping):
        return {key: snapshot(item) for key, item in value.items()}
    return set(value) if isinstance(value, (set, frozenset)) else [snapshot(item) for item in value]


def check_sense(operation: str, result: Any) -> None:
    """A bundled shim passes these values on as they are, so a wrong one is the system's."""
    if operation == "has_resource" and not isinstance(result, bool):
        raise Nonsense(f"asked whether it fits, the system said {result!r}")
    for observation in result if operation == "history" else ():
        for task, place in observation["running"].items():
            for kind, held in place.get("assignment", {}).items():
                is_number = type(held) in (int, float, Fraction) and 0 <= held < math.inf
                if not (is_number or type(held) is list):
                    raise Nonsense(f"{task} holds {held!r} of {kind}")


def is_bundled(file: str) -> bool:
    return not file.startswith("<") and os.path.realpath(file).startswith(BUNDLED)


def text_of(error: BaseException) -> str:
    """Text that can be written anywhere: half of a surrogate pair is spelt out."""
    try:
        return str(error).encode(errors="backslashreplace").decode()
    except Exception:
        return "its message cannot be shown"


def is_standard(code: types.CodeType) -> bool:
    file = code.co_filename
    installed = re.search(r"(site|dist)-packages", file[len(STANDARD_LIBRARY) :])
    return file.startswith("<frozen ") or (file.startswith(STANDARD_LIBRARY) and not installed)


def places(error: BaseException) -> list[tuple[types.CodeType, int]]:
    """The innermost first."""
    # On their way out of a coroutine, these two are replaced by exceptions that have lost the place.
    cancelled = type(error).__name__ == type(error.__context__).__name__ == "CancelledError"
    if error.__context__ and (cancelled or text_of(error) == "coroutine raised StopIteration"):
        error = error.__context__
    return [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][::-1]


def describe_exception(error: BaseException, kind: str | None = None) -> str:
    """`Type: text (in FUNCTION, FILE:LINE)`. A place in the standard library is followed by its caller's."""
    stack = places(error)
    shown = stack[:1]
    if shown and is_standard(shown[0][0]):
        shown += [place for place in stack if not is_standard(place[0])][:1]
    where = ", from ".join(f"{it.co_name}, {os.path.basename(it.co_filename)}:{line}" for it, line in shown)
    where = where.replace("(", "[").replace(")", "]").encode(errors="backslashreplace").decode()
    return f"{kind or type(error).__name__}: {text_of(error)}" + (f" (in {where})" if where else "")


def is_bundled_shims_own(error: BaseException) -> bool:
    """Whether the last code to act was ours. The standard library and mere go-betweens do not count."""
    for code, _ in places(error):
        if is_bundled(code.co_filename):
            return True
        looks_up = isinstance(error, AttributeError) and code.co_name == "__getattr__"
        wraps = isinstance(error, TypeError) and code.co_flags & inspect.CO_VARKEYWORDS
        if not (is_standard(code) or looks_up or (wraps and WRONG_ARGUMENTS.search(text_of(error)))):
            break
    return False


def describe(error: BaseException) -> dict[str, str]:
    for ancestor in type(error).__mro__:
        if ancestor.__name__ in ERROR_TYPES:
            return {"type": ERROR_TYPES[ancestor.__name__], "message": text_of(error)}
        if ancestor.__name__ == "Nonsense":
            return {"type": "crash", "message": describe_exception(error, "nonsense")}
    if is_bundled_shims_own(error):
        cause = "fitlaws' own shim failed, and may not suit this version of the system"
        return {"type": "adapter", "message": f"{cause}: {describe_exception(error)}"}
    return {"type": "crash", "message": describe_exception(error)}


def parse(line: bytes) -> dict[str, Any]:
    try:
        request = json.loads(line, parse_float=Fraction)
    except ValueError as error:
        raise AdapterError(f"the request is not JSON: {error}") from None
    if not isinstance(request, dict):
        raise AdapterError("the request is not a JSON object")
    return request


def tracer_for(adapter: object) -> Any:
    """The system's code is that of the adapter's `packages`, or else of the package that was installed."""
    packages = getattr(adapter, "packages", None) or os.environ.get(PACKAGE_VARIABLE, "").split()
    tracing = import_file("_fitlaws_tracing", os.path.join(os.path.dirname(__file__), "tracing.py"))
    try:
        return tracing.Tracer([packages] if isinstance(packages, str) else packages)
    except (ImportError, TypeError, ValueError, AttributeError) as error:
        raise AdapterError(f"the adapter's packages, {packages!r}, cannot be measured: {error}") from None


def own_tracer(adapter: object) -> Any:
    if not TRACERS:
        TRACERS.append(tracer_for(adapter))
    return TRACERS[0]


def answer(adapter: object, line: bytes, bundled: bool) -> str:
    request_id = None
    ran: dict[str, dict[int, int]] = {}
    try:
        request = parse(line)
        request_id = request.pop("id", None)
        with own_tracer(adapter).measuring(ran) if request.pop("coverage", False) else nullcontext():
            result = call(adapter, request, bundled)
        reply = encode({"id": request_id, "result": result})
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A system that calls sys.exit() has crashed too.
        reply = encode({"id": request_id, "error": describe(error)})
    return f'{reply[:-1]},"coverage":{json.dumps(ran)}}}' if ran else reply


def take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the wire to ourselves: from here on, the system reads nothing and prints to standard error."""
    requests = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def import_file(name: str, path: str) -> Any:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None or not os.path.isfile(path):
        sys.exit(f"{path} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(path: str) -> object:
    """Import the shim as a member of a private package, so that its name cannot clash with the system's."""
    package = types.ModuleType(PACKAGE)
    package.__path__ = [os.path.dirname(os.path.abspath(path))]
    sys.modules[PACKAGE] = package
    stem = os.path.splitext(os.path.basename(path))[0]
    module = import_file(f"{PACKAGE}.{stem}", path)
    if not hasattr(getattr(module, "ADAPTER", None), "operations"):
        sys.exit(f"{path} must define ADAPTER, an object with an `operations` attribute")
    return module.ADAPTER


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: python runner.py SHIM.py")
    requests, answers = take_standard_streams()
    adapter, bundled = load(sys.argv[1]), is_bundled(sys.argv[1])
    for line in requests:
        if line.strip():
            # Flushed one by one, so that if the system dies, the first unanswered case is the one to blame.
            answers.write(answer(adapter, line, bundled).encode() + b"\n")
            answers.flush()


if __name__ == "__main__":
    try:
        main()
    except (KeyboardInterrupt, BrokenPipeError):
        os._exit(1)  # Nobody is listening any more.
