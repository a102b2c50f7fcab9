import shlex
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/kube/scheduler.py"
STOCK = (
    "kube-scheduler --kubeconfig {kubeconfig} --secure-port=0 --leader-elect=false "
    "--kube-api-qps=1000 --kube-api-burst=1000"
)


@pytest.fixture
def settings(project):
    """Writes `[tool.fitlaws.kube]`."""
    return lambda text="": project("pyproject.toml", f"[tool.fitlaws.kube]\n{text}\n")


@pytest.fixture
def example(project):
    """The target for a copy of the example scheduler, with pairs of old and new text changed."""

    def copy(*changes, name="scheduler.py"):
        text = EXAMPLE.read_text()
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        Path(name).write_text(text)
        return f"kube:{shlex.quote(sys.executable)} {name} --kubeconfig {{kubeconfig}}"

    return copy


@pytest.fixture
def stock():
    from fitlaws.kube.plane import find_program

    return f"kube:{STOCK}".replace("kube-scheduler", shlex.quote(find_program("kube-scheduler")))


@pytest.fixture
def play(project):
    """Plays histories on a target. Each result has who runs after each event, or else is a `Failure`."""
    from fitlaws.core.law import Failure
    from fitlaws.core.registry import read_case
    from fitlaws.targets._target import Target

    def shown(seen):
        places = sorted(seen["running"].items())
        return " ".join(
            f"{name}@{it['node']}{''.join(it.get('assignment', {}).get('gpu', []))}" for name, it in places
        )

    def run(target, *cases, timeout=None, say=print):
        with Target(target).open(timeout, say) as adapter:
            answers = adapter.ask([read_case(it) for it in cases])
        return [it if isinstance(it, Failure) else list(map(shown, it)) for it in answers]

    return run
