"""Judges, shrinks, diagnoses and sorts failures into findings, for the command line and for pytest."""
