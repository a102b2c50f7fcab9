"""The user's manifests: files or folders, of YAML or JSON, with several documents or lists."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import yaml

from fitlaws.core import shape
from fitlaws.core.wire import Data
from fitlaws.errors import InputError, Invalid, Refused
from fitlaws.formats.files import naming, read_documents, read_text
from fitlaws.kube.api import Api

Manifest = tuple[str, Data]
"""With where it came from."""

_FIRST = ("Namespace", "CustomResourceDefinition")
_CALLS_OUT = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService")
_OF_ITS_CLUSTER = ("resourceVersion", "uid", "managedFields", "creationTimestamp")


class _Loader(yaml.SafeLoader):
    """As in Kubernetes, a date and a lone `=` are text."""


for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def read_manifests(paths: Sequence[Path]) -> list[Manifest]:
    found = []
    for path in paths:
        own = []
        for file in _files(path):
            with naming(file):
                documents = enumerate(_documents(file), 1)
                own += [(str(file), it) for at, each in documents for it in _objects(each, f"document {at}")]
        if not own:
            raise InputError(f"{path}: holds no Kubernetes object")
        found += own
    return found


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (it for it in path.rglob("*") if not any(part[0] == "." for part in it.relative_to(path).parts))
    wanted = (it for it in visible if it.suffix.lower() in (".yaml", ".yml", ".json") and it.is_file())
    return sorted(it for it in wanted if it.stem.lower() not in ("kustomization", "kustomizeconfig"))


def _documents(file: Path) -> list[object]:
    if file.suffix.lower() == ".json":
        return read_documents(file)
    try:
        return list(yaml.load_all(read_text(file), _Loader))
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).replace('"<unicode string>", ', "").split())
        raise Invalid("", f"not valid YAML: {cause}") from None


def _objects(document: object, place: str) -> Iterator[Data]:
    if isinstance(document, dict) and str(document.get("kind")).endswith("List") and "items" in document:
        inherited = {"apiVersion": document.get("apiVersion"), "kind": document["kind"].removesuffix("List")}
        document = [inherited | shape.mapping(*item) for item in shape.items(document, "items", place)]
    if isinstance(document, list):
        for number, item in enumerate(document):
            yield from _objects(item, f"{place}[{number}]")
    elif document is not None:
        yield checked(document, place)


def checked(document: object, place: str) -> Data:
    manifest = shape.mapping(document, place)
    for key in ("apiVersion", "kind"):
        shape.text(manifest.get(key), f"{place}.{key}")
    metadata = shape.mapping(manifest.get("metadata"), f"{place}.metadata")
    shape.text(metadata.get("name"), f"{place}.metadata.name")
    return manifest | {"metadata": {key: it for key, it in metadata.items() if key not in _OF_ITS_CLUSTER}}


def apply_manifests(api: Api, manifests: Sequence[Manifest], say: Callable[[str], None]) -> None:
    for source, manifest in sorted(manifests, key=lambda it: it[1]["kind"] not in _FIRST):
        kind, what = (
            (manifest["apiVersion"], manifest["kind"]),
            f"{manifest['kind']} {manifest['metadata']['name']}",
        )
        if manifest["kind"] in _CALLS_OUT:
            say(f"{source}: left out {what}, which would have the API server call another server")
            continue
        if _is_defined(kind, manifests):
            api.eventually(partial(api.resource, kind), f"{source}: {what} was not served")
        if not api.resource(kind):
            cause = f"Kubernetes {api.version} has no {kind[1]} in {kind[0]}; add its CRD to `manifests`"
            raise InputError(f"{source}: {what}: {cause}")
        if isinstance(spec := manifest.get("spec"), dict) and manifest["kind"] == "CustomResourceDefinition":
            manifest = manifest | {"spec": {key: it for key, it in spec.items() if key != "conversion"}}
        try:
            api.apply(manifest)
        except Refused as error:
            raise InputError(f"{source}: {what}: {error}") from None
    for _, manifest in manifests:
        for kind in _defined_by(manifest):
            api.eventually(partial(api.resource, kind), f"{kind[1]} was not served")


def _is_defined(kind: tuple[str, str], manifests: Sequence[Manifest]) -> bool:
    return any(kind in _defined_by(it) for _, it in manifests)


def _defined_by(manifest: Data) -> list[tuple[str, str]]:
    """Only for a manifest that the server has taken, and so has these fields."""
    if manifest["kind"] != "CustomResourceDefinition":
        return []
    spec = manifest["spec"]
    return [
        (f"{spec['group']}/{it['name']}", spec["names"]["kind"])
        for it in spec["versions"]
        if it.get("served")
    ]
