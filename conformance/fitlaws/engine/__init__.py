"""Judging, shrinking, diagnosing and sorting failures into findings. The CLI and pytest are fronts on this."""
