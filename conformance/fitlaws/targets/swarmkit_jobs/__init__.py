"""SwarmKit, with each task run as a job."""

from pathlib import Path

from fitlaws.targets import swarmkit
from fitlaws.targets._go import GoVariant

TARGET = GoVariant(
    swarmkit.TARGET, "jobs", Path(__file__).parent, "SwarmKit (Docker Swarm), with each task run as a job"
)
