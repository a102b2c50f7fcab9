"""Fits the weights of a suspect's clues: python benchmarks/suspect_weights.py FOLDER…

Each folder is the `--work` of suspects.py for one system. It needs SciPy. The weights make the changed lines
likeliest, under a softmax over each finding's lines. Each system is also ranked by the weights of the others.
"""

import json
import sys
from pathlib import Path

import numpy as np
from fuzz_common import table
from scipy.optimize import minimize
from scipy.special import logsumexp

from fitlaws.coverage.suspects import MOST, Clues

PENALTY = 0.15
"""On the square of each weight."""


def examples(folder: str) -> list[tuple[list[int], np.ndarray]]:
    """For each change, its row if it has one, and the clues of every line."""
    stored = (json.loads(it.read_bytes()) for it in sorted(Path(folder).glob("clues-*.json")))
    return [(right, np.array(clues, float)) for right, clues in stored]


def fit(changes: list[tuple[list[int], np.ndarray]]) -> np.ndarray:
    def loss(weights: np.ndarray) -> float:
        odds = [(right[0], clues @ weights) for right, clues in changes if right]
        return sum(logsumexp(it) - it[right] for right, it in odds) + PENALTY / 2 * weights @ weights

    return minimize(loss, np.zeros(len(Clues._fields)), method="L-BFGS-B").x


def hits(changes: list[tuple[list[int], np.ndarray]], weights: np.ndarray) -> int:
    tops = [
        (right[0], np.argsort(-clues @ weights, kind="stable")[:MOST]) for right, clues in changes if right
    ]
    return sum(right in top for right, top in tops)


systems = {folder: examples(folder) for folder in sys.argv[1:]}
weights, rows = fit([it for own in systems.values() for it in own]), []
for name, own in systems.items():
    others = [it for each in systems.values() if each is not own for it in each]
    rows.append([name, len(own), hits(own, weights), hits(own, fit(others))])
table(["folder", "changes", "a suspect", "by the other systems' weights"], rows)
print(Clues(*weights.round(1).tolist()))
