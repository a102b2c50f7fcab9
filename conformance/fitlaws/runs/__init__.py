"""Whole runs on a target, from its name to its report. Commands and tests call these."""
