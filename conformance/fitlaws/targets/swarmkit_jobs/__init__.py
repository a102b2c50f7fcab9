"""SwarmKit, with each task run as a job."""

from pathlib import Path

from fitlaws.targets.swarmkit import Variant

TARGET = Variant("jobs", Path(__file__).parent, "SwarmKit (Docker Swarm), with each task run as a job")
