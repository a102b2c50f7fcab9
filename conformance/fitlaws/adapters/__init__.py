"""The ways to reach a system: a Python object, a program, or the reference."""
