"""SwarmKit, with tasks started and stopped by updates to services."""

from pathlib import Path

from fitlaws.targets import swarmkit
from fitlaws.targets._go import GoVariant

TARGET = GoVariant(
    swarmkit.TARGET,
    "updates",
    Path(__file__).parent,
    "SwarmKit (Docker Swarm), with tasks replaced by service updates",
)
