"""Suites as pytest tests."""

import pytest

RANDOM_SEED = pytest.StashKey[int]()
"""The seed to use if none is given. Every xdist worker gets the same one."""
