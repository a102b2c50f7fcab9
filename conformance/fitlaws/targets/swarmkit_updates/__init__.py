"""SwarmKit, with tasks started and stopped by updates to services."""

from pathlib import Path

from fitlaws.targets.swarmkit import Variant

TARGET = Variant(
    "updates", Path(__file__).parent, "SwarmKit (Docker Swarm), with tasks replaced by service updates"
)
