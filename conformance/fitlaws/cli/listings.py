"""`fitlaws laws`, `targets`, `mutants` and `schema`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import click

from fitlaws.cli import common
from fitlaws.core.registry import LAWS, MUTANTS
from fitlaws.core.shape import suggestion
from fitlaws.core.text import columns
from fitlaws.core.wire import pretty, show
from fitlaws.engine import score as scoring
from fitlaws.errors import InputError, SetupError
from fitlaws.formats.baseline import load_baseline
from fitlaws.formats.files import read_documents
from fitlaws.formats.schema import schema
from fitlaws.reports.text import plural, safe
from fitlaws.targets._target import Target, named_targets


def _select(words: tuple[str, ...], names: list[str], what: str) -> list[str]:
    for word in words:
        if not any(word in name for name in names):
            raise InputError(f"no {what} has {word!r} in its name; {suggestion(word, names)}")
    return [name for name in names if not words or any(word in name for word in words)]


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def laws(names: tuple[str, ...]) -> int:
    """List the laws. Given names, or parts of names, explain those laws with an example each."""
    chosen = [LAWS[name] for name in _select(names, list(LAWS), "law")]
    if names:
        click.echo("\n\n".join(f"{law.name}\n  {law.meaning}\n  Example: {law.example}" for law in chosen))
    else:
        common.show(columns([[law.name, law.meaning] for law in chosen]))
    return 0


@click.command()
@click.argument("name", required=False)
def targets(name: str | None) -> int:
    """List the bundled and installed targets. Given a NAME, show its dialect and its known faults."""
    if name:
        common.show(map(safe, _about(Target(name))))
        return 0
    rows = [["reference", "", "The specification, in Python"]]
    for each, path in sorted(named_targets().items()):
        try:
            recipe = Target(each).recipe
            rows.append([each, recipe.default_version, recipe.summary] if recipe else [each, "", path])
        except SetupError as error:
            rows.append([each, "", f"broken: {error}"])
    common.show(map(safe, columns(rows)))
    return 0


def _about(target: Target) -> Iterator[str]:
    recipe = target.recipe
    if recipe and (path := recipe.folder / "shim" / "dialect.json").is_file():
        declared: dict[str, Any] = read_documents(path)[0]
        yield f"{target.spec}: {recipe.summary}. Default version: {recipe.default_version}"
    else:
        with target.open(say=common.say) as adapter:
            declared = adapter.hello.declared
            yield f"{target.spec}: answers {', '.join(adapter.hello.dialects)}"
    sources = declared.get("sources") or {}
    general = {key: value for key, value in declared.items() if key not in ("sources", "per_operation")}
    for scope, choices in {"": general, **(declared.get("per_operation") or {})}.items():
        if choices:
            yield from ["", f"Dialect{scope and ' for '}{scope}:"]
        for choice, value in choices.items():
            yield f"  {choice} = {show(value)}"
            cited = [text for key, text in sources.items() if choice in key.split(".")]
            yield from (f"      {text}" for text in cited or ["(no source given)"])
    if recipe and (path := recipe.folder / "baseline.json").is_file():
        yield from ["", "Known faults:", *(f"  {it.id}: {it.note}" for it in load_baseline(path))]


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--score", is_flag=True, help="Search each mutant at the default budget. Exits 1 on a miss.")
@click.option("--seeds", type=click.IntRange(1), default=1, help="How many seeds to score on.")
def mutants(names: tuple[str, ...], score: bool, seeds: int) -> int:
    """List the mutants: the reference with one realistic fault each. Check one as mutant:NAME."""
    chosen = [MUTANTS[name] for name in _select(names, list(MUTANTS), "mutant")]
    if not score:
        ordered = sorted(chosen, key=lambda mutant: mutant.family)
        common.show(columns([[it.name, it.family, f"as if {it.as_if}"] for it in ordered]))
        return 0
    width = max(len(mutant.name) for mutant in chosen)
    missed = 0
    for mutant in chosen:
        catches = scoring.score(mutant, range(seeds))
        missed += len(catches) < seeds
        line = f"{'ok  ' if len(catches) == seeds else 'FAIL'} {mutant.name:<{width}}  {len(catches)}/{seeds}"
        if catches:
            line += f"  within {plural(max(it.after for it in catches), 'case')}, by {catches[0].laws[0]}"
        common.show([line])
    click.echo(f"{len(chosen) - missed} of {plural(len(chosen), 'mutant')} caught on every seed.")
    return 1 if missed else 0


@click.command("schema")
def print_schema() -> int:
    """Print the JSON Schema of case files. Requests, answers and results are among its definitions."""
    click.echo(pretty(schema()), nl=False)
    return 0
