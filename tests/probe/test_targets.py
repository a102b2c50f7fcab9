"""The probe on the bundled Python targets."""

import pytest

from fitlaws.core.registry import read_dialect
from fitlaws.domains.cluster.choices import NAMED
from fitlaws.domains.cluster.features.shares.cases import SHARES
from fitlaws.runs.probe import probe_on
from fitlaws.targets._target import Target

# Each with the declared choices that are recovered, and the promises that it keeps beyond those declared.
TARGETS = {
    "luigi": ("named max_nodes node_remove queue", {}),
    "dask": ("named zero_request restart queue binding", {"requeue": True}),
    "ray": ("named assignments labels", {"requeue": True}),
    "ray-autoscaler": ("named assignments finish restart node_remove", {}),
    "ray-autoscaler-v2": ("named assignments labels finish restart node_remove", {}),
    "dstack": ("", {}),
}


@pytest.mark.target
@pytest.mark.parametrize("name", TARGETS)
def test_the_declared_choices_are_recovered_or_left_open(name, score, monkeypatch):
    monkeypatch.setattr("fitlaws.engine.probe.REPEATS", 2)
    recovered, stronger = TARGETS[name]
    with (target := Target(name)).open() as adapter:
        monkeypatch.setattr(target, "open", lambda *_: adapter)
        declared, report = adapter.hello.declared, probe_on(target)
    assert score(report, declared)["wrong"] == set(stronger)
    assert stronger.items() <= report["dialect"].items()
    assert score(report, declared, only_declared=True)["recovered"] == set(recovered.split())
    suggested, own = (read_dialect(it, "history") for it in (report["dialect"], declared))
    assert not own[SHARES] or (suggested[SHARES], suggested[NAMED]) == (own[SHARES], True)
    assert report["dialect"].get("spec") == declared.get("spec")
