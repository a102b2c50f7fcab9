"""Cases a few small edits away from a given one. Generators aim at common faults, and reach few of these."""

from __future__ import annotations

from fitlaws.core.source import Source
from fitlaws.core.wire import Case, plain
from fitlaws.domains.cluster.options import BUILTIN_KINDS, IDS, KINDS
from fitlaws.domains.cluster.survey import Survey


def near(case: Case, source: Source) -> Case:
    """It may be invalid, or outside the dialect."""
    copy: Case = plain(case)
    for task in Survey(copy).tasks:
        if task.get("assignment"):
            task["reservation"] = {}  # Reading the case derives it from the assignment.
    for _ in range(source.between(1, 3)):
        source.pick(_EDITS)(copy, Survey(copy), source)
    for task in Survey(copy).tasks:
        if task.get("state") in ("finished", "failed") and not task["assignment"]:
            task["assignment"] = task["reservation"]
    return copy


def _change_amount(case: Case, survey: Survey, source: Source) -> None:
    if places := [(resources, kind) for resources in survey.maps for kind in resources]:
        resources, kind = source.pick(places)
        old = resources[kind]
        if not isinstance(old, list):
            resources[kind] = source.pick((old + 1, old - 1, 2 * old, old + 3))
        elif old and source.chance(0.3):
            old.remove(source.pick(old))
        else:
            old.append(source.pick([each for each in IDS[:5] if each not in old] or ["spare"]))


def _add_kind(case: Case, survey: Survey, source: Source) -> None:
    kind = source.pick([*BUILTIN_KINDS, *KINDS[:3]])
    for resources in survey.supplies + survey.requests:
        if source.chance(0.8):
            resources.setdefault(kind, source.between(1, 3))


def _rename_kind(case: Case, survey: Survey, source: Source) -> None:
    new = source.pick([*BUILTIN_KINDS, *KINDS[:2]])
    if survey.kinds and new not in survey.kinds and not survey.is_named(old := source.pick(survey.kinds)):
        for resources in survey.maps:
            if old in resources:
                resources[new] = resources.pop(old)


def _repeat_step(case: Case, survey: Survey, source: Source) -> None:
    """A task or an event once more, somewhere after it. A task gets an id, and devices, of its own."""
    if steps := case.get("tasks") or case.get("events"):
        at = source.below(len(steps))
        step = plain(steps[at])
        task = step if "id" in step else step.get("task")
        if isinstance(task, dict):
            task["id"] = f"t{len(survey.tasks) + 1}"
            for kind, held in task.get("assignment", {}).items():
                if isinstance(held, list):
                    held[:] = [each for each in IDS if each not in survey.ids(kind)][: len(held)]
        steps.insert(source.between(at + 1, len(steps)), step)


def _move_step(case: Case, survey: Survey, source: Source) -> None:
    """To another place, or out of the case."""
    if len(steps := case.get("tasks") or case.get("events") or []) > 1:
        step = steps.pop(source.below(len(steps)))
        if source.chance(0.6):
            steps.insert(source.between(0, len(steps)), step)


_EDITS = (*[_change_amount] * 4, _add_kind, _rename_kind, _repeat_step, _repeat_step, _move_step)
