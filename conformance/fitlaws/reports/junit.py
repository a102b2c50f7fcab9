"""The report as JUnit XML: a suite for each target, and a test for each law."""

from __future__ import annotations

from xml.etree import ElementTree

from fitlaws.reports.text import error_lines, finding_lines, safe, stale_lines
from fitlaws.reports.types import LawRecord, Report, TargetRecord


def junit(report: Report) -> str:
    root = ElementTree.Element("testsuites", name="fitlaws")
    for target in report["targets"]:
        suite = ElementTree.SubElement(
            root, "testsuite", name=safe(target["target"]), time=str(target["seconds"])
        )
        for law in target["laws"]:
            _add_law(suite, target, law)
        for entry in target["stale"]:
            _add(suite, f"baseline.{entry['id']}", "failure", "the entry is stale", stale_lines(entry))
        for each in target["unjudged"]:
            _add(suite, each["operation"], "error", each["cause"], [])
        if target["error"]:
            _add(suite, "adapter", "error", target["error"]["message"].split("\n")[0], error_lines(target))
        elif not (target["checked"] or target["unjudged"]):
            _add(suite, "adapter", "error", "nothing was checked", [])
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _add_law(suite: ElementTree.Element, target: TargetRecord, law: LawRecord) -> None:
    name = law["name"]
    if law["status"] == "failed":
        findings = [finding for finding in target["findings"] if name in finding["laws"]]
        lines = [line for finding in findings for line in finding_lines(finding)]
        _add(suite, name, "failure", findings[0]["detail"] if findings else "broken", lines)
    elif law["status"] == "known":
        _add(suite, name, "skipped", f"known: {', '.join(law['findings'])}", [])
    elif law["status"] == "passed":
        _add(suite, name, None, "", [])
    else:
        _add(suite, name, "skipped", f"{law['status']}: {law['reason']}", [])


def _add(suite: ElementTree.Element, name: str, tag: str | None, message: str, lines: list[str]) -> None:
    test = ElementTree.SubElement(suite, "testcase", classname=suite.attrib["name"], name=safe(name))
    if tag:
        ElementTree.SubElement(test, tag, message=safe(message)).text = "\n".join(lines) or None
