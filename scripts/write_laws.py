"""Writes the tables of docs/laws.md from the laws themselves: python scripts/write_laws.py"""

from itertools import groupby
from pathlib import Path

from fitlaws.core.registry import LAWS

PAGE = Path(__file__).parent.parent / "docs/laws.md"
MARK = "<!-- The rest is written by scripts/write_laws.py. -->\n"


def page() -> str:
    lines = []
    for operation, laws in groupby(LAWS.values(), key=lambda law: law.name.partition(".")[0]):
        lines += ["", f"## {operation}", "", "| law | meaning | example |", "| --- | --- | --- |"]
        lines += [f"| `{law.name}` | {law.meaning} | {law.example} |" for law in laws]
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
