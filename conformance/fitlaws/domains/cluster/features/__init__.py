"""The optional features of nodes, tasks and histories."""
