"""Findings on their way out of fitlaws. `sources` gathers them, and each other module is one form."""
