"""The bin packing by which Ray's second autoscaler decides whether the cluster needs another node."""

from pathlib import Path

from fitlaws.targets.ray import sibling

TARGET = sibling(
    Path(__file__).parent, "autoscaler_v2.py", "The bin packing and label selectors of Ray's autoscaler v2"
)
