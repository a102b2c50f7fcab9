"""The long search. docs/fuzzing.md describes it.

A `run` starts a `fleet` of processes. Each `worker` runs a `search` and sends what it learns to the run,
which alone writes the `store`, and passes on to every worker what the store has gained from anywhere.
"""
