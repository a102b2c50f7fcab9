"""Runs the steps of a `spec` request, each a method of the object that holds the spec."""

from __future__ import annotations

import os
import traceback
from typing import Any

from .wire import AdapterError, Json, Refused


def run_steps(holder: Any, steps: list[str]) -> list[Json]:
    answers: list[Json] = []
    for step in steps:
        if not hasattr(holder, step):
            raise AdapterError(f"this release of Ray has no step {step!r}")
        try:
            answers.append({"result": getattr(holder, step)()})
        except Refused as error:
            return [*answers, {"error": {"type": "refused", "message": str(error)}}]
        except Exception as error:
            return [*answers, {"error": {"type": "crash", "message": _describe(error)}}]
    return answers


def _describe(error: Exception) -> str:
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    # A comprehension has a frame of its own, whose name says nothing.
    code = [code for code in codes if not code.co_name.startswith("<")][-1]
    return f"{type(error).__name__}: {error} ({os.path.basename(code.co_filename)}, in {code.co_name})"
