"""Faults in the rules that every scheduler has. Those of a feature are under `features`."""
