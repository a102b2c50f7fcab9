"""Manifests are read as people write them."""

import json
from pathlib import Path

import pytest

from fitlaws.errors import InputError
from fitlaws.kube.manifests import read_manifests


def one(name, kind="ConfigMap"):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}}


def read(*paths):
    return [manifest for _, manifest in read_manifests(list(map(Path, paths)))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_several_documents_with_empty_ones_and_lists(project, encoding, newline):
    a, b, c = (json.dumps(one(it)) for it in "abc")
    text = f"---\n# empty\n---\n{a}\n---\napiVersion: v1\nkind: List\nitems:\n- {b}\n...\n---\n- {c}\n---\n"
    Path("all.yaml").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read("all.yaml") == [one(it) for it in "abc"]


def test_a_folder_gives_its_manifests_in_order_and_nothing_else(project):
    project("crds/b.yml", one("b"))
    project("crds/a.json", json.dumps(one("a"), indent="\t"))
    project("crds/more/c.YAML", one("c"))
    for other in ("README.md", "kustomization.yaml", "._b.yml", ".git/d.yaml"):
        project(f"crds/{other}", "resources: [a.json]")
    assert read("crds") == [one(it) for it in "abc"]


def test_what_a_cluster_printed_can_go_into_another(project):
    text = """
        apiVersion: v1
        kind: ConfigMapList
        items:
        - metadata: {name: a, uid: x, resourceVersion: "7", creationTimestamp: 2026-01-01T00:00:00Z}
          data: {day: 2026-01-01, sign: =}
    """
    project("got.yaml", text)
    assert read("got.yaml") == [one("a") | {"data": {"day": "2026-01-01", "sign": "="}}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [", "not valid YAML.*line 1"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("# nothing", "holds no Kubernetes object"),
        ("---\n---\nkind: Pod", r"document 2\.apiVersion"),
        ("apiVersion: v1\nkind: Pod\nmetadata: {}", r"metadata\.name"),
        ("just words", "document 1"),
    ],
)
def test_a_wrong_file_is_named_with_the_cause(project, text, cause):
    project("bad.yaml", text)
    with pytest.raises(InputError, match=f"bad.yaml: .*{cause}"):
        read("bad.yaml")


def test_a_missing_file_is_named(project):
    with pytest.raises(InputError, match=r"gone\.yaml: cannot be read"):
        read("gone.yaml")
