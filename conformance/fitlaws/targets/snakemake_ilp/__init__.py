"""Snakemake's job scheduler, with its default selector, which solves an integer linear program."""

from pathlib import Path

from fitlaws.targets.snakemake import with_selector

TARGET = with_selector("ilp", Path(__file__).parent, "Snakemake's job scheduler, with the ILP selector")
