"""The bin packing by which Ray's first autoscaler decides whether the cluster needs another node."""

from pathlib import Path

from fitlaws.targets.ray import sibling

TARGET = sibling(Path(__file__).parent, "autoscaler.py", "The bin packing of Ray's first autoscaler")
