"""The files that `fitlaws init` writes."""

from __future__ import annotations

import json
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined

TARGETS = {"python": "fitlaws_adapter:Adapter", "go": "cmd:go -C fitlaws-adapter run ."}

_HERE = Path(__file__).parent
_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    variable_start_string="<<",  # The usual braces belong to the workflow's own expressions.
    variable_end_string=">>",
)
_TEMPLATES.filters["quoted"] = json.dumps


def installed_from() -> str | None:
    """The git URL that this copy came from, if another machine could install from it too."""
    origin = json.loads(distribution("fitlaws").read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if "vcs_info" not in origin or url.scheme == "file" or url.password:
        return None
    return f"git+{url.geturl()}@{origin['vcs_info']['commit_id']}"


def files(language: str, source: str | None) -> dict[str, str]:
    """The text of each file, by its path in the project."""
    templates = {
        "test_fitlaws.py": "test.py",
        "pyproject.toml": "settings.toml",
        ".github/workflows/fitlaws.yml": "workflow.yml",
    }
    if language == "python":
        templates = {"fitlaws_adapter.py": "adapter.py"} | templates
    else:
        templates = {"fitlaws-adapter/main.go": "main.go", "fitlaws-adapter/go.mod": "go.mod"} | templates
    values = {"language": language, "target": TARGETS[language], "source": source}
    texts = {
        path: _TEMPLATES.get_template(f"{name}.jinja").render(values) for path, name in templates.items()
    }
    if language == "go":
        kit = _HERE.parent / "shimkit" / "go"
        for path in sorted([*kit.glob("*.go"), kit / "go.mod"]):
            if not path.name.endswith("_test.go"):
                texts[f"fitlaws-adapter/shimkit/{path.name}"] = path.read_text(encoding="utf-8")
    return texts
