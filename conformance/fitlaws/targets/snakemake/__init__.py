"""Snakemake's job scheduler, with the greedy selector."""

from __future__ import annotations

from pathlib import Path

from fitlaws.targets._python import PythonTarget, Setup


def with_selector(selector: str, folder: Path, summary: str) -> PythonTarget:
    """`selector` is a value of Snakemake's `--scheduler`. All share one shim and one environment."""
    return PythonTarget(
        summary=summary,
        package="snakemake",
        default_version="9.27.2",
        folder=folder,
        setup=lambda release: Setup(env={"FITLAWS_SNAKEMAKE_SELECTOR": selector}),
        shim_folder=Path(__file__).parent / "shim",
    )


TARGET = with_selector("greedy", Path(__file__).parent, "Snakemake's job scheduler, with the greedy selector")
