"""Docker's placement constraints, and the facts about a node that they test, as constraints on labels."""

from __future__ import annotations

import ipaddress
from contextlib import suppress

from attrs import frozen

from fitlaws.docker.fields import Fields
from fitlaws.errors import Invalid

NO_NODE = "node.none"
"""A label that no node has. Docker matches no node to a key that it does not know, whatever the operator."""

_FACTS = ("node.id", "node.hostname", "node.role", "node.platform.os", "node.platform.arch")
_NODE_LABELS, _ENGINE_LABELS = "node.labels.", "engine.labels."


@frozen
class DockerConstraint:
    label: str
    op: str
    value: str
    subnet: ipaddress.IPv4Network | ipaddress.IPv6Network | None = None
    """For `node.ip` against a subnet, whose members are given a label of their own."""

    def data(self) -> dict[str, str]:
        return {"label": self.label, "op": self.op, "value": fold(self.value)}

    def admits(self, labels: dict[str, str]) -> bool:
        return (fold(labels.get(self.label, "")) == fold(self.value)) == (self.op == "==")


def fold(value: str) -> str:
    """Docker compares values without regard to case, letter by letter: `ß` is not `ss`."""
    return value.lower()


def _node_label(name: str) -> str:
    """A user's label goes by its bare name, unless that could be taken for one of Docker's own keys."""
    return _NODE_LABELS + name if name.lower().startswith(("node.", _ENGINE_LABELS)) else name


def read_constraint(text: str, place: str) -> DockerConstraint:
    op = "==" if "==" in text else "!="
    key, found, value = (part.strip() for part in text.partition(op))
    if not (key and found and value):
        raise Invalid(place, f"{text!r} is not of the form KEY==VALUE or KEY!=VALUE")
    folded = key.lower()
    if folded in _FACTS:
        return DockerConstraint(folded, op, value)
    if folded.startswith(_NODE_LABELS) and (name := key[len(_NODE_LABELS) :]):
        return DockerConstraint(_node_label(name), op, value)
    if folded.startswith(_ENGINE_LABELS) and (name := key[len(_ENGINE_LABELS) :]):
        return DockerConstraint(_ENGINE_LABELS + name, op, value)
    if folded == "node.ip":
        with suppress(ValueError):
            return DockerConstraint("node.ip", op, str(ipaddress.ip_address(value)))
        with suppress(ValueError):
            subnet = ipaddress.ip_network(value, strict=False)
            name = str(subnet).replace("/", "_").replace(":", "-")
            return DockerConstraint(f"node.ip.in.{name}", op, "true", subnet)
    return DockerConstraint(NO_NODE, "==", "true")


def node_labels(node: Fields) -> dict[str, str]:
    """All that a constraint could ask about a node."""
    spec, description = node.section("Spec"), node.section("Description")
    platform = description.section("Platform")
    facts = {
        "node.id": node.text("ID"),
        "node.hostname": description.text("Hostname"),
        "node.role": spec.text("Role").lower() or "worker",
        "node.platform.os": platform.text("OS"),
        "node.platform.arch": platform.text("Architecture"),
    }
    with suppress(ValueError):  # People blank out addresses before they post them.
        facts["node.ip"] = str(ipaddress.ip_address(node.section("Status").text("Addr")))
    facts |= {_node_label(name): value for name, value in spec.labels("Labels").items()}
    facts |= {
        _ENGINE_LABELS + name: it for name, it in description.section("Engine").labels("Labels").items()
    }
    return {label: value for label, value in facts.items() if value}


def daemon_labels(daemon: Fields) -> dict[str, str]:
    labels: dict[str, str] = {}
    for text, place in daemon.texts("labels"):
        name, found, value = text.partition("=")
        if not (name and found):
            raise Invalid(place, f"{text!r} is not of the form KEY=VALUE")
        if labels.setdefault(_ENGINE_LABELS + name, value) != value:
            raise Invalid(place, f"the label {name!r} is there twice")
    return labels


def subnet_labels(labels: dict[str, str], constraints: list[DockerConstraint]) -> dict[str, str]:
    """The labels of the subnets that a node lies in."""
    if not constraints or "node.ip" not in labels:
        return {}
    address = ipaddress.ip_address(labels["node.ip"])
    return {it.label: it.value for it in constraints if it.subnet is not None and address in it.subnet}
