"""The file of known faults, and the cases that are recorded beside it. docs/baselines.md has the formats."""

from fitlaws.baseline.entry import Entry, Recording, StoredForm
from fitlaws.baseline.file import load_baseline, save_baseline
from fitlaws.baseline.signature import Signature

__all__ = ["Entry", "Recording", "Signature", "StoredForm", "load_baseline", "save_baseline"]
