"""A benchmark of fitlaws's verdicts, on a small scheduler that shares no code with the reference."""
