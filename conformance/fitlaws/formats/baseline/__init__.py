"""The file of known faults, and the cases that are recorded beside it. docs/baselines.md has the formats."""

from fitlaws.formats.baseline.entry import Entry, Recording, StoredForm
from fitlaws.formats.baseline.file import load_baseline, save_baseline
from fitlaws.formats.baseline.signature import Signature

__all__ = ["Entry", "Recording", "Signature", "StoredForm", "load_baseline", "save_baseline"]
