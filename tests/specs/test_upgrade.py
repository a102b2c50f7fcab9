import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fitlaws.cli import main

VERSIONS = '''
import json
from fitlaws.adapters.reference import Reference
from fitlaws.domains.specs.reference import SpecSystem
from fitlaws_models.specs import InvalidSpec


def release(number, change):
    class Release(Reference):
        name, version, operations = "mine", number, ["spec"]

        def __init__(self):
            super().__init__(change)

    return Release


class Same(SpecSystem):
    pass


class NeedsMarker(SpecSystem):
    """Each of these loads its own dumps well, so only an upgrade shows the fault."""

    def dump(self, spec):
        return json.dumps({**json.loads(super().dump(spec)), "v": 2})

    def load(self, stored):
        data = json.loads(stored)
        return super().load(stored) if "v" in data else self.load_old(data)

    def load_old(self, data):
        if data["groups"]:
            raise InvalidSpec("groups need a marker")
        return self.parse(data)


class Forgets(NeedsMarker):
    def load_old(self, data):
        return self.parse({**data, "attributes": {}})


class Crashes(NeedsMarker):
    def load_old(self, data):
        return data["v"]


class Storeless:
    dialect = {"spec": {"steps": ["demand"]}}

    def spec(self, spec, steps):
        raise AssertionError("never asked")


V1, V2 = release("1", Same), release("2", Same)
Refusing, Forgetting, Crashing = (release("2", each) for each in (NeedsMarker, Forgets, Crashes))
'''
OLD, GOOD, REFUSING = "versions.py:V1", "versions.py:V2", "versions.py:Refusing"


@pytest.fixture(autouse=True)
def versions(project, monkeypatch):
    project("versions.py", VERSIONS)
    monkeypatch.setattr("signal.signal", lambda *_: None)


def fitlaws(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(arguments)
    return stopped.value.code


def upgrade(old, new, *options):
    status = fitlaws("upgrade", old, new, "--seed", "1", "--cases", "60", "--json", "out.json", *options)
    return status, json.loads(Path("out.json").read_text())


def test_a_sound_upgrade_passes_its_three_laws_and_claims_no_others():
    status, report = upgrade(OLD, GOOD)
    assert (status, report["findings"]) == (0, [])
    assert [law["status"] for law in report["targets"][0]["laws"]] == ["passed"] * 3
    assert report["checked"] > 40


@pytest.mark.parametrize(
    ("new", "law", "keys"),
    [
        ("Refusing", "upgrade.still-loads", ["groups"]),
        ("Forgetting", "upgrade.keeps-meaning", ["attributes"]),
        ("Crashing", "upgrade.no-crash", []),
    ],
)
def test_a_fault_is_shrunk_and_replays_without_the_old_version(new, law, keys):
    new = f"versions.py:{new}"
    assert fitlaws("check", new, "--cases", "30", "--seed", "1") == 0
    status, report = upgrade(OLD, new, "--junit", "out.xml")
    finding = report["findings"][0]
    assert (status, finding["law"], list(finding["case"]["spec"])) == (1, law, keys)
    assert {it["law"] for it in report["findings"]} == {law}
    assert ElementTree.parse("out.xml").find(".//failure/..").get("name") == law
    _, *replay, target = finding["replay"].split()
    assert (fitlaws(*replay, target), fitlaws(*replay, GOOD)) == (1, 0)


def test_a_baseline_excuses_the_fault_until_it_is_fixed_and_a_plain_check_leaves_it_alone():
    assert upgrade(OLD, REFUSING, "--update-baseline")[0] == 0
    status, report = upgrade(OLD, REFUSING)
    assert (status, len(report["known"])) == (0, 1)
    assert fitlaws("corpus", OLD, "corpus/", "--cases", "40") == 0
    assert upgrade("corpus/", REFUSING)[0] == 0
    assert upgrade(OLD, "versions.py:Forgetting")[1]["findings"]
    assert fitlaws("check", REFUSING, "--cases", "10") == 0
    status, report = upgrade(OLD, GOOD)
    assert (status, len(report["stale"])) == (1, 1)


def test_a_corpus_stands_in_for_the_old_version(capsys):
    assert fitlaws("corpus", OLD, "corpus", "--cases", "80") == 0
    recorded = Path("corpus/mine-1.json").read_text()
    assert fitlaws("corpus", OLD, "corpus", "--cases", "5") == 2
    assert "is there already" in capsys.readouterr().err
    assert Path("corpus/mine-1.json").read_text() == recorded

    Path("corpus/mine-1.json").write_bytes(recorded.replace("\n", "\r\n").encode("utf-16"))
    status, report = upgrade("corpus", GOOD)
    assert (status, report["checked"]) == (0, 80)
    status, report = upgrade("corpus/mine-1.json", REFUSING)
    [finding] = report["findings"]
    assert (status, finding["case"]["record"]["by"]) == (1, "mine 1")
    assert finding["case"]["spec"]["groups"]
    assert finding["failures"] > 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 2, "by": "x", "entries": []}', "the corpus format that this release reads"),
        ('{"format": 1, "by": "x", "entries": []}', "holds no stored spec"),
        (
            '{"format": 1, "by": "x", "entries": [{"spec": {}, "stored": 1, "meant": null}]}',
            "entries[0]: stored",
        ),
        ('{"format": 1, "by": "x", "entries": [', "not JSON"),
    ],
)
def test_a_bad_corpus_is_an_error_that_names_it(text, message, capsys):
    Path("old.json").write_text(text)
    assert fitlaws("upgrade", "old.json", GOOD) == 2
    error = capsys.readouterr().err
    assert "old.json" in error
    assert message in error


@pytest.mark.parametrize("pair", [(OLD, "versions.py:Storeless"), ("versions.py:Storeless", GOOD)])
def test_a_system_that_stores_nothing_cannot_be_judged(pair, capsys):
    assert fitlaws("upgrade", *pair) == 2
    assert "stores no specs" in capsys.readouterr().err


def test_pytest_records_a_corpus_and_checks_upgrades():
    def run(new, *options):
        Path("test_it.py").write_text(
            f"import fitlaws\n"
            f"test_kept = fitlaws.upgrade_suite('corpus/', {new!r}, cases=30)\n"
            f"test_live = fitlaws.upgrade_suite({OLD!r}, {new!r}, cases=30)\n"
        )
        command = [sys.executable, "-m", "pytest", "-q", "--fitlaws-seed", "1", *options]
        return subprocess.run(command, capture_output=True, text=True).stdout

    assert "5 passed" in run(OLD, "--fitlaws-record-corpus")
    assert Path("corpus/mine-1.json").is_file()
    output = run(REFUSING)
    assert "2 failed, 6 passed" in output
    assert "test_kept::upgrade.still-loads" in output
    assert "fitlaws replay .fitlaws/cases/" in output
