"""The HTML report, as Chromium shows it."""

from pathlib import Path

import pytest

from fitlaws.core.registry import OPERATIONS
from fitlaws.engine.triage import Triage
from fitlaws.reports.html import html

pytestmark = pytest.mark.system

PAGE = Path("report.html")
OUTPUTS = ("--html", PAGE, "--json", "report.json")
ONE_OF_FIVE = {
    "op": "enforce",
    "node": {"id": "n1", "resources": {"gpu": 5, "nic": ["A"]}},
    "tasks": [{"id": "t1", "assignment": {"gpu": 1, "nic": ["A"]}}],
}

# The least contrast, as WCAG measures it, between any text and the colour behind it.
CONTRAST = """() => {
  const channels = colour => colour.match(/[\\d.]+/g).map(Number);
  const linear = value => value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4;
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);
  const behind = element => {
    const colour = channels(getComputedStyle(element).backgroundColor);
    return colour[3] === 0 ? behind(element.parentElement) : colour;
  };
  const worded = [...document.body.querySelectorAll('*')].filter(
    element => [...element.childNodes].some(node => node.nodeType === 3 && node.data.trim()));
  const ratios = worded.map(element => {
    const both = [light(channels(getComputedStyle(element).color)), light(behind(element))];
    return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
  });
  return [Math.min(...ratios), light(behind(document.body))];
}"""


def history(tasks, *more):
    events = [{"event": "node", "node": {"id": "n1", "resources": {"cpu": tasks - 1}}}]
    events += [
        {"event": "submit", "task": {"id": f"t{it}", "reservation": {"cpu": 1}}} for it in range(tasks)
    ]
    return {"op": "history", "events": [*events, *more]}


def test_bars_are_in_proportion(project, command, visit):
    command("replay", project("case.json", ONE_OF_FIVE), "mutant:inverted-comparison", *OUTPUTS)
    seen = visit(PAGE)
    capacity, demand = (seen.page.locator(f".track i.{it}").bounding_box() for it in ("there", "evicted"))
    assert demand["x"] == capacity["x"]
    assert demand["width"] / capacity["width"] == pytest.approx(1 / 5, abs=0.01)
    assert seen.texts(".amount") == ["5", "1"]
    assert seen.texts(".devices i") == ["A", "t1: A"]
    assert "inverted" in seen.texts(".diagnosis")[0]


def test_a_history_is_a_timeline(project, command, visit):
    case = project("case.json", history(3, {"event": "restart"}, {"event": "finish", "task": "t0"}))
    command("replay", case, "mutant:restart-forgets-claims", *OUTPUTS)
    seen = visit(PAGE)
    rows = seen.page.locator(".step:not(.head)").evaluate_all(
        "rows => rows.map(row => [...row.querySelectorAll('i')].map(it => it.className.split(' ')[0]))"
    )
    assert rows == [
        ["", "", ""],
        ["running", "", ""],
        ["running", "running", ""],
        ["running", "running", "waiting"],
        ["running", "running", "running"],
        ["ended", "running", "running"],
    ]
    assert seen.texts(".broke code") == ["restart broke here"]
    assert seen.texts(".amount.over") == ["3"]


def test_a_long_history_shows_the_steps_and_the_task_that_matter(project, command, visit, monkeypatch):
    monkeypatch.setattr(Triage, "identify", lambda self, verdict: None)  # Shrinking it would take seconds.
    idle = [{"event": "node", "node": {"id": f"empty-{number}"}} for number in range(35)]
    case = project("case.json", history(10, *idle, {"event": "restart"}))
    command("replay", case, "mutant:restart-forgets-claims", *OUTPUTS)
    seen = visit(PAGE, width=360)
    assert seen.texts(".timeline figcaption") == ["Showing 40 of 47 steps and 8 of 10 tasks."]
    assert seen.texts(".broke .number") == ["47"]
    assert "t9" in seen.texts(".head b")
    assert seen.texts(".bars figcaption b")[0] == "node n1 at step 47 (one of 36 nodes)"
    assert seen.overflow == 0


def test_every_operation_in_light_and_dark_and_on_a_phone(command, visit):
    faults = "inverted-comparison+last-id-wins+milli-is-mega+restart-forgets-claims"
    faults += "+units-of-a-thousand+upper-bound-exclusive"
    done = command("check", f"mutant:{faults}", "reference", "--cases", 60, "--seed", 1, *OUTPUTS)
    findings, targets = done.report["findings"], done.report["targets"]
    assert {finding["case"]["op"] for finding in findings} >= set(OPERATIONS) - {"enforce"}

    seen = visit(PAGE)
    assert seen.texts("h1") == [f"{len(findings)} findings"]
    assert seen.texts(".finding .detail") == [" ".join(it["detail"].split()) for it in findings]
    assert seen.page.locator(".finding .figures > :first-child").count() == len(findings)
    rows = seen.page.locator(".laws tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.querySelectorAll('code, .status')].map(it => it.innerText))"
    )
    shown = {name: [cell.split()[-1] for cell in cells] for name, *cells in rows}
    laws = zip(*(target["laws"] for target in targets), strict=True)
    assert shown == {both[0]["name"]: [law["status"] for law in both] for both in laws}
    assert set(seen.texts(".classes th")) >= set(targets[1]["operations"]["history"]["classes"])
    seen.page.locator(".laws a.failed").first.click()
    assert seen.texts(".finding:target h3 code") == ["has_resource.agrees"]

    contrast, background = seen.page.evaluate(CONTRAST)
    assert (contrast >= 4.5, background > 0.8) == (True, True)
    phone = visit(PAGE, width=320, scheme="dark")
    contrast, background = phone.page.evaluate(CONTRAST)
    assert (contrast >= 4.5, background < 0.05) == (True, True)
    assert phone.overflow == 0
    assert phone.page.evaluate("[...document.querySelectorAll('.card')].every(it => it.scrollWidth <= 320)")


def test_known_stale_and_unsupported_are_shown_as_such(project, command, visit):
    project("mine.py", "class Never:\n    def has_resource(self, want, available):\n        return False\n")
    entry = {"law": "has_resource.agrees", "note": "It says no.", "link": "https://example.org/1"}
    entries = [
        entry | {"id": "says-no", "case": {"op": "has_resource"}},
        entry | {"id": "fixed", "case": {"op": "has_resource", "want": {"gpu": 1}}},
    ]
    project("fitlaws-baseline.json", {"format": 1, "entries": entries})
    command("check", "mine.py:Never", "cmd:/no/such/program", "--cases", 5, "--seed", 1, *OUTPUTS)
    seen = visit(PAGE)
    assert seen.texts("h1")[0].startswith("Could not be judged")
    assert seen.texts("#known .note") == ["It says no."]
    assert seen.page.locator("#known a").get_attribute("href") == "https://example.org/1"
    assert seen.texts("#stale h3 code") == ["fixed"]
    assert "cannot start /no/such/program" in seen.texts(".error pre")[0]
    assert "unsupported" in seen.texts(".laws tr:has-text('history.*')")[0]


def test_a_fuzz_run_shows_its_progress(command, visit):
    report = command("check", "reference", "--op", "has_resource", "--cases", 5, *OUTPUTS).report
    assert 'id="progress"' not in PAGE.read_text("utf-8")
    timeline = [
        {"seconds": 10 * step, "checked": 1000 * step, "findings": int(step > 720), "behaviours": 0}
        for step in range(1, 2881)
    ]
    PAGE.write_text(html(report | {"timeline": timeline}), "utf-8")
    seen = visit(PAGE, width=360)
    assert seen.texts(".chart b") == ["2,880,000", "0", "1"]
    assert seen.texts(".checked .axis span") == ["0", "4 h 00 min", "8 h 00 min"]
    points = seen.page.locator(".findings polyline").get_attribute("points").split()
    assert float(next(it for it in points if it.endswith(",0.00")).split(",")[0]) == pytest.approx(25, abs=1)
    assert len(points) < 1000
    assert seen.overflow == 0
