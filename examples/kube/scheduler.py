"""A small Kubernetes scheduler that knows nothing of fitlaws: first fit, oldest pod first."""

import argparse
import contextlib
import queue
import threading
from collections import Counter, defaultdict
from typing import Any

from kubernetes import client, config, utils, watch

Object = dict[str, Any]


def amounts(quantities: dict[str, str]) -> Counter[str]:
    """In thousandths, so that all are whole."""
    return Counter({kind: int(utils.parse_quantity(it) * 1000) for kind, it in quantities.items()})


def requests(container: Object) -> Counter[str]:
    return amounts(container["resources"].get("requests", {}))


def demand(spec: Object) -> Counter[str]:
    """Init containers run one at a time, beside the sidecars that came before them."""
    sidecars, peak = Counter[str](), Counter[str]()
    for container in spec.get("initContainers", []):
        if container.get("restartPolicy") == "Always":
            sidecars += requests(container)
        else:
            peak |= sidecars + requests(container)
    peak |= sum(map(requests, spec["containers"]), sidecars)
    return peak + amounts(spec.get("overhead", {}) | {"pods": "1"})


def meets(values: dict[str, str], rules: list[Object]) -> bool:
    return all((values.get(it["key"]) in it["values"]) == (it["operator"] == "In") for it in rules)


def allows(node: Object, spec: Object) -> bool:
    labels, fields = node["metadata"].get("labels", {}), {"metadata.name": node["metadata"]["name"]}
    if node["spec"].get("unschedulable") or not spec.get("nodeSelector", {}).items() <= labels.items():
        return False
    affinity = spec.get("affinity", {}).get("nodeAffinity", {})
    terms = affinity.get("requiredDuringSchedulingIgnoredDuringExecution", {}).get("nodeSelectorTerms", [{}])
    return any(
        meets(labels, it.get("matchExpressions", [])) and meets(fields, it.get("matchFields", []))
        for it in terms
    )


def schedule(api: client.CoreV1Api, nodes: Object, pods: Object, name: str) -> None:
    used: dict[str, Counter[str]] = defaultdict(Counter)
    for pod in pods.values():
        if "node" in pod and pod["status"]["phase"] not in ("Succeeded", "Failed"):
            used[pod["node"]] += pod["demand"]
    for pod in [it for it in pods.values() if "node" not in it and it["spec"]["schedulerName"] == name]:
        namespace = pod["metadata"]["namespace"]
        for node in (it for it in nodes.values() if allows(it, pod["spec"])):
            target, room = node["metadata"]["name"], amounts(node["status"]["allocatable"])
            if all(used[target][kind] + it <= room[kind] for kind, it in pod["demand"].items()):
                binding = {"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": target}}
                with contextlib.suppress(client.ApiException):  # The pod has gone, as we are about to hear.
                    api.create_namespaced_binding(namespace, binding, _preload_content=False).read()
                    pod["node"] = target
                    used[target] += pod["demand"]
                break


def follow(source: Any, news: queue.Queue[Object]) -> None:
    """Lists what there is, and goes on to watch it in the background."""
    listed = client.ApiClient().sanitize_for_serialization(source())
    for item in listed["items"]:
        news.put({"type": "ADDED", "object": item})
    stream = watch.Watch("object").stream(source, resource_version=listed["metadata"]["resourceVersion"])
    threading.Thread(target=lambda: list(map(news.put, stream)), daemon=True).start()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kubeconfig", required=True)
    parser.add_argument("--name", default="default-scheduler")
    options = parser.parse_args()
    config.load_kube_config(options.kubeconfig)
    api, news = client.CoreV1Api(), queue.Queue[Object]()
    follow(api.list_node, news)
    follow(api.list_pod_for_all_namespaces, news)
    nodes: Object = {}
    pods: Object = {}
    while event := news.get():
        item, uid = event["object"], event["object"]["metadata"]["uid"]
        known = pods if "containers" in item["spec"] else nodes
        if known is pods:
            item["demand"] = demand(item["spec"])
            if node := item["spec"].get("nodeName") or pods.get(uid, {}).get("node"):
                item["node"] = node  # News from before our own binding must not undo it.
        known[uid] = item
        if event["type"] == "DELETED":
            del known[uid]
        if news.empty():
            schedule(api, nodes, pods, options.name)


if __name__ == "__main__":
    main()
