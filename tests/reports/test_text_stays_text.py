"""Markup and control characters in ids, names and messages stay text in every form of output."""

import ast
import json
import re
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from fitlaws.reports.finding import replay_command

MARKUP = (
    "</pre></title><script>document.title=1</script><img src=x>]]>&amp;\"\"\"'''``` `[a](b) @all {{7*7}}$(id)"
)
CONTROLS = "\x1b[2J\x00\x07\x9b\r\n```\n# ok\u2028\u202e\\"
HOSTILE = MARKUP + CONTROLS
UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e]")
TARGET = "<b>mine\x1b[31m`'\n.py:Mine"

ADAPTER = f"""
class Mine:
    name = version = {HOSTILE!r}

    def has_resource(self, want, available):
        raise ValueError(self.name + "\\udcff")

    def enforce(self, node, tasks):
        return [task["id"] for task in tasks]

    def history(self, events):
        running = {{self.name: {{"node": self.name, "assignment": {{}}}}}}
        return [{{"running": running, "pending": []}}] * len(events)
"""
NODE = {"id": HOSTILE, "resources": {HOSTILE: 2, "gpu": [HOSTILE]}}
CASES = [
    {"op": "has_resource", "want": {HOSTILE: 1}},
    {"op": "enforce", "node": NODE, "tasks": [{"id": HOSTILE, "assignment": {HOSTILE: 1, "gpu": [HOSTILE]}}]},
    {
        "op": "history",
        "events": [{"event": "node", "node": NODE}, {"event": "submit", "task": {"id": HOSTILE}}],
    },
]


@pytest.fixture
def run(project, command):
    Path(TARGET.removesuffix(":Mine")).write_text(ADAPTER, "utf-8")
    entry = {"id": HOSTILE, "note": HOSTILE, "link": "javascript:void(0)", "law": "has_resource.no-crash"}
    project("fitlaws-baseline.json", {"format": 1, "entries": [entry | {"case": CASES[0]}]})
    outputs = ["--json", "report.json", "--junit", "report.xml", "--html", "report.html"]
    missing = "cmd:/no/" + shlex.quote(MARKUP)
    done = command("replay", project("cases.json", CASES), TARGET, "reference", missing, *outputs)
    assert (len(done.report["findings"]), len(done.report["known"])) == (2, 1), done.err
    Path("found.json").write_bytes(Path("report.json").read_bytes())
    return done


def test_in_the_terminal_json_and_junit(run):
    assert MARKUP + "\\x1b[2J\\x00" in run.out
    assert not UNSAFE.search(run.out + run.err)
    assert "\n# ok" not in run.out + run.err
    assert run.report["findings"][0]["case"]["node"]["id"] == HOSTILE
    root = ElementTree.parse("report.xml").getroot()
    tags = {element.tag for element in root.iter()}
    assert tags == {"testsuites", "testsuite", "testcase", "failure", "skipped", "error"}
    assert MARKUP in root.find(".//failure").text


@pytest.mark.system
def test_in_html(run, visit):
    seen = visit(Path("report.html"), width=320)
    assert seen.page.locator("script, img, a:not([href^='#'])").count() == 0
    assert seen.page.title().endswith("fitlaws replay")
    for place in (".targets small", ".kinds > b", ".devices i", ".head b", ".event code", ".detail", ".note"):
        assert any(MARKUP in text for text in seen.texts(place)), place
    assert not UNSAFE.search(Path("report.html").read_bytes().decode())
    assert seen.overflow == 0


def test_in_markdown(run, command):
    text = command("export", "markdown", "found.json", "--known").out
    assert not UNSAFE.search(text)
    tokens = MarkdownIt().parse(text)
    tokens += [child for token in tokens for child in token.children or ()]
    prose = "".join(token.content for token in tokens if token.type not in ("fence", "code_inline", "inline"))
    assert not re.search(r"script|img|@all|# ok|mine", prose)
    assert sum(token.type == "heading_open" for token in tokens) == 3
    blocks = [json.loads(token.content) for token in tokens if token.info == "json"]
    assert run.report["findings"][0]["case"] in blocks


def test_in_an_exported_test(run, command):
    source = command("export", "pytest", "found.json", "--known").out
    assert not UNSAFE.search(source)
    _, _, target, *tests = ast.parse(source).body
    assert target.value.value == TARGET
    assert [len(test.body) for test in tests] == [2, 2, 2]
    cases = [json.loads(test.body[0].value.value) for test in tests]
    assert cases == [finding["case"] for finding in run.report["findings"] + run.report["known"]]


@pytest.mark.parametrize("target", [TARGET, MARKUP, HOSTILE.replace("\0", ""), "caf\udce9 ü!"], ids=range(4))
def test_a_replay_command_gives_a_shell_the_same_words(project, target):
    line = replay_command(Path("-a b.json"), target)
    assert line.isprintable()
    script = "fitlaws() { printf '%s\\0' \"$@\"; }; " + line
    words = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    assert words.decode(errors="surrogateescape").split("\0") == ["replay", "./-a b.json", target, ""]


def test_in_an_import_and_in_errors(project, command):
    node = {"ID": "a", "Spec": {"Role": "worker", "Labels": {"a": "b"}}, "Description": {"Hostname": HOSTILE}}
    done = command("import", "docker", project("node.json", node))
    assert json.loads(done.out)["events"][0]["node"]["id"] == HOSTILE
    wrong = command(
        "replay", project("case.json", {"op": "has_resource", "want": {HOSTILE: HOSTILE}}), "reference"
    )
    assert (wrong.status, wrong.err.count("\n")) == (2, 1)
    assert not UNSAFE.search(done.out + done.err + wrong.err)
    assert "\n# ok" not in done.err
