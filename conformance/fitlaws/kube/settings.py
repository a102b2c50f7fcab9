"""`[tool.fitlaws.kube]`, laid over a preset."""

from __future__ import annotations

import tomllib
from importlib.util import find_spec
from pathlib import Path

from attrs import frozen

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.registry import read_dialect
from fitlaws.core.wire import Data
from fitlaws.domains.cluster import choices
from fitlaws.domains.cluster.features.availability import AVAILABILITY
from fitlaws.domains.cluster.features.disturbances.declared import DISTURBANCES
from fitlaws.domains.cluster.features.gangs.cases import GANGS, GANGS_HOLD_ROOM
from fitlaws.domains.cluster.features.oversized import OVERSIZED
from fitlaws.domains.cluster.features.quotas.cases import QUOTAS
from fitlaws.domains.cluster.features.resize import RESIZE
from fitlaws.errors import Invalid, SetupError
from fitlaws.formats.files import naming
from fitlaws.formats.settings import load_settings
from fitlaws.kube.devices import POOLS
from fitlaws.kube.templates import GROUP_FIELDS, QUEUE_FIELDS, Template, merged, read_template

PRESETS = Path(__file__).with_name("presets")
PLACE = "tool.fitlaws.kube"
KUBECONFIG = "{kubeconfig}"
_CARRIED = ("burst", "cancel", "fail", "pinned", "bound")


@frozen
class KubeSettings:
    scheduler_name: str
    manifests: tuple[Path, ...]
    objects: tuple[Data, ...]
    declared: Data
    dialect: Dialect
    devices: str
    group: Template | None
    queue: Template | None
    pod: Data
    apiserver_args: tuple[str, ...]
    patience: float
    at_once: int


def require_extra() -> None:
    if not (find_spec("kubernetes") and find_spec("yaml")):
        raise SetupError(
            "this needs the extra `kube`. Install it as you did fitlaws: pip install 'PATH[kube]'"
        )


def checked_command(argv: list[str]) -> list[str]:
    """A program that is not told of the private cluster might find the user's, and schedule that."""
    if not any(KUBECONFIG in it for it in argv):
        raise SetupError(
            f"the command of a kube: target needs {KUBECONFIG}, so that it cannot reach another cluster. "
            f"Add an option such as `--kubeconfig {KUBECONFIG}`, or begin with `env KUBECONFIG={KUBECONFIG}`."
        )
    return argv


def load_kube_settings(start: Path | None = None) -> KubeSettings:
    settings = load_settings(start)
    with naming(settings.folder / "pyproject.toml"):
        own = dict(settings.kube)
        presets = sorted(it.stem for it in PRESETS.glob("*.toml"))
        preset = shape.one_of(own.pop("preset", "any"), f"{PLACE}.preset", presets)
        table: Data = {}
        for name in dict.fromkeys(["any", preset]):
            table = merged(table, tomllib.loads((PRESETS / f"{name}.toml").read_text("utf-8")))
        shape.record(own, PLACE, optional=[*table, "group", "queue", "preset"])
        try:
            return _read(merged(table, own), settings.folder)
        except Invalid as error:
            raise error.inside(PLACE) from None


def _read(table: Data, folder: Path) -> KubeSettings:
    manifests, patience = table["manifests"], table["patience"]
    if type(patience) not in (int, float) or not 0 <= patience < 1e9:
        raise shape.wrong("patience", "a number of seconds", patience)
    declared = shape.mapping(table["dialect"], "dialect")
    # The API says which devices a pod holds. Of other kinds it has only what the pod asked for.
    declared = declared | {"assignments": declared["named"]}
    settings = KubeSettings(
        scheduler_name=shape.text(table["scheduler_name"], "scheduler_name"),
        manifests=tuple(
            folder / it
            for it in shape.texts([manifests] if isinstance(manifests, str) else manifests, "manifests")
        ),
        objects=tuple(shape.mapping(*item) for item in shape.items(table, "objects", "")),
        declared=declared,
        dialect=read_dialect(declared, "history"),
        devices=shape.one_of(table["devices"], "devices", POOLS),
        group=read_template(table.get("group"), "group", GROUP_FIELDS),
        queue=read_template(table.get("queue"), "queue", QUEUE_FIELDS),
        pod=shape.mapping(table["pod"], "pod"),
        apiserver_args=tuple(shape.texts(table["apiserver_args"], "apiserver_args")),
        patience=patience,
        at_once=shape.whole(table["at_once"], "at_once", least=1),
    )
    _check_playable(settings)
    return settings


def _check_playable(settings: KubeSettings) -> None:
    """A choice that fitlaws cannot put to the scheduler would give a false alarm or an empty pass."""
    dialect = settings.dialect
    devices = dialect[choices.DEVICE_KINDS] or [
        it for it, kind in dialect[choices.KINDS].items() if kind.named
    ]
    obstacles: dict[str, object] = {
        "gangs": dialect[GANGS] != "unsupported" and not settings.group and "needs the setting `group`",
        "quotas": dialect[QUOTAS] != "unsupported" and not settings.queue and "needs the setting `queue`",
        "named": dialect[choices.NAMED] and not devices and "needs `device_kinds`",
        "device_kinds": settings.devices != "dra" and len(devices) > 1 and "a pool of GPUs has one kind",
        "fractions": dialect[choices.FRACTIONS] and "the API takes only whole numbers of most kinds",
        "nodes": not dialect[choices.NODES] and "a task counts as running once it has a node",
        "node_remove": dialect[choices.NODE_REMOVE] == "keep" and "a removed node's pods are deleted",
        "availability": "drain" in dialect[AVAILABILITY] and "the API has no draining node",
        "resize": dialect[RESIZE] == "checked" and "a kubelet checks a resize, and none runs",
        "oversized": set(dialect[OVERSIZED]) != {"waits"} and "a pod that is not bound counts as waiting",
        "gangs_hold_room": dialect[GANGS_HOLD_ROOM] and "a timeout needs virtual time",
        "disturbances": set(dialect[DISTURBANCES]) - set(_CARRIED)
        and f"only {', '.join(_CARRIED)} can be played",
    }
    for choice, obstacle in obstacles.items():
        if obstacle:
            raise Invalid(f"dialect.{choice}", str(obstacle))
