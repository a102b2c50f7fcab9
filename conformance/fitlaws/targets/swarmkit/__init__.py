"""SwarmKit, the orchestrator in Docker Swarm."""

from pathlib import Path

from fitlaws.targets._go import GoTarget

_COMPONENTS = ("scheduler", "constraint", "orchestrator", "dispatcher")

TARGET = GoTarget(
    summary="SwarmKit (Docker Swarm): generic resources, the constraint enforcer and the scheduler",
    folder=Path(__file__).parent,
    module="github.com/moby/swarmkit/v2",
    default_version="v2.1.2",
    aliases={
        "904c221ac281": "v2.0.0-20230119195359-904c221ac281",  # missing negation, inverted comparison
        "a745a8755ce3": "v2.0.0-20230309194213-a745a8755ce3",  # inverted comparison
        "e28e8ba9bc83": "v2.0.0-20230315203717-e28e8ba9bc83",  # the same, six days later
        "dcda100a8261": "v2.0.0-20240125134710-dcda100a8261",  # both fixed
    },
    packages=("api/genericresource", *(f"manager/{it}/..." for it in _COMPONENTS)),
)
