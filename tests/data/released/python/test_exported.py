"""Regression tests from `fitlaws export`. Each fails for as long as its case breaks a law."""

import fitlaws

# If a target names a fixed version, point it at the code that you are changing.
TARGET = "fitlaws_adapter:Adapter"


def test_has_resource_agrees_fa507dd4():
    # The answer is true exactly when every wanted number is covered and every wanted id is there.
    #   want       gpu=1
    #   available  gpu=1
    #   → answered false, but gpu 1 ≤ 1
    # Behaves as if an exact fit were refused (< for ≤), with an absent or named kind as zero (agrees on
    # 132 of 132 further cases).
    case = r"""
    {"op": "has_resource", "want": {"gpu": 1}, "available": {"gpu": 1}}
    """
    fitlaws.assert_conforms(case, TARGET)
