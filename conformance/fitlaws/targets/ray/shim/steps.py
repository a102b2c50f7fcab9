"""Runs the steps of a `spec` request, each a method of the object that holds the spec."""

from __future__ import annotations

from typing import Any

from .wire import AdapterError, Json


def run_steps(holder: Any, steps: list[str]) -> list[Json]:
    answers: list[Json] = []
    for step in steps:
        if not hasattr(holder, step):
            raise AdapterError(f"this release of Ray has no step {step!r}")
        try:
            answers.append({"result": getattr(holder, step)()})
        except Exception as error:
            return [*answers, {"error": error}]  # The runner tells a refusal from a crash.
    return answers
