"""Nodes and tasks: `has_resource`, `enforce` and `history`. What is optional in them is under `features`."""
