"""What is wrong with a `kube:` target is said before anything starts."""

import pytest

from fitlaws.kube.names import name, word
from fitlaws.kube.settings import PRESETS, load_kube_settings
from fitlaws.kube.templates import changes, filled

TARGET = "kube:scheduler --kubeconfig {kubeconfig}"
GROUP = '[tool.fitlaws.kube.group]\nmanifest = { apiVersion = "a/v1", kind = "Group", spec.least = "%s" }'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('preset = "vulcano"', "did you mean 'volcano'"),
        ('scheduler-name = "mine"', "did you mean 'scheduler_name'"),
        ("scheduler_name = 3", "tool.fitlaws.kube.scheduler_name"),
        ('patience = "long"', "a number of seconds"),
        ("at_once = 0", "tool.fitlaws.kube.at_once"),
        ("dialect = 3", "tool.fitlaws.kube.dialect"),
        ("dialect.lables = false", "did you mean 'labels'"),
        ('dialect.gangs = "greedy"', "dialect.gangs: needs the setting `group`"),
        ('dialect.quotas = "flat"', "dialect.quotas: needs the setting `queue`"),
        ("dialect.named = true", "dialect.named: needs `device_kinds`"),
        ('dialect.disturbances = ["lost-news"]', "only burst, cancel, fail, pinned, bound can be played"),
        (GROUP % "{mim}", "has no placeholder {mim}"),
        ("[tool.fitlaws.kube.group]\nmanifest.kind = 'Group'", "group.manifest.apiVersion"),
    ],
)
def test_a_wrong_setting_is_named(command, settings, text, cause):
    settings(text)
    run = command("check", TARGET)
    assert (run.status, cause in run.err, "pyproject.toml" in run.err) == (2, True, True), run.err


def test_a_program_that_might_find_the_users_cluster_is_not_started(command):
    run = command("check", "kube:touch started")
    assert (run.status, "needs {kubeconfig}" in run.err) == (2, True)


def test_missing_servers_come_with_the_way_to_get_them(command, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("KUBEBUILDER_ASSETS", "nowhere")
    run = command("check", TARGET)
    assert run.status == 2
    assert "no etcd in KUBEBUILDER_ASSETS (nowhere) or on PATH" in run.out + run.err
    assert "setup-envtest" in run.out + run.err


def test_the_assets_come_before_the_path(monkeypatch, project, tmp_path):
    from fitlaws.kube.plane import find_program

    for program in ("assets/etcd", "path/etcd", "path/kube-apiserver"):
        project(program, "").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setenv("KUBEBUILDER_ASSETS", "assets")
    found = [find_program(it) for it in ("etcd", "kube-apiserver")]
    assert found == [str(tmp_path / "assets/etcd"), str(tmp_path / "path/kube-apiserver")]


@pytest.mark.parametrize("preset", sorted(it.stem for it in PRESETS.glob("*.toml")))
def test_a_preset_cites_each_choice_and_can_be_overridden(settings, preset):
    settings(f'preset = "{preset}"\ndialect.labels = false')
    declared = load_kube_settings().declared
    assert declared.keys() - {"sources", "assignments"} == declared["sources"].keys()
    assert (declared["labels"], declared["max_tasks"]) == (False, True)


def test_a_placeholder_keeps_its_type_and_an_absent_value_takes_its_field_away():
    template = {"least": "{min}", "note": "of {group}", "class": "{priority_class}", "all": ["{min}", 1]}
    values = {"min": 2, "group": "g", "priority_class": None}
    assert filled(template, values) == {"least": 2, "note": "of g", "all": [2, 1]}


def test_a_patch_takes_away_what_has_gone():
    assert changes({"a": {"b": 1, "c": 2}, "d": 1}, {"a": {"c": 3}, "d": 1}) == {"a": {"b": None, "c": 3}}


@pytest.mark.parametrize("legal", [name, word])
def test_different_ids_get_different_names(legal):
    texts = [
        "a",
        "A",
        "a-upper",
        "Aa",
        "aA",
        "",
        "é",
        "É",
        "a b",
        "a/b",
        "a\n",
        "a" * 300,
        "a" * 301,
        legal("é"),
    ]
    names = [legal(it) for it in texts]
    assert len(set(names)) == len(texts)
    assert all(it.isascii() and it[0].isalnum() and it[-1].isalnum() and len(it) < 40 for it in names)
