"""The files that `fitlaws init` writes."""

from __future__ import annotations

import json
import os
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fitlaws.formats.files import read_text

# A go.work would refuse a module that it does not list. With -mod=mod, go.mod follows the project's needs.
TARGETS = {
    "python": "fitlaws_adapter:Adapter",
    "go": "cmd:env GOWORK=off go -C fitlaws-adapter run -mod=mod .",
}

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


def _go_modules(folder: Path) -> dict[str, str]:
    """The project's modules, each with its path from the adapter's folder."""
    work = re.sub(r"//.*", "", read_text(folder / "go.work")) if (folder / "go.work").is_file() else ""
    files = {path: folder / path / "go.mod" for path in [".", *re.findall(r'[^\s()"]+', work)]}
    return {
        name: os.path.normpath(os.path.join("..", path))
        for path, file in files.items()
        if file.is_file()
        for name in re.findall(r'^module\s+"?([^\s"]+)', read_text(file), re.MULTILINE)
    }


def files(folder: Path, language: str, source: str | None) -> dict[str, str]:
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
    modules = _go_modules(folder) if language == "go" else {}
    values = {"language": language, "target": TARGETS[language], "source": source, "modules": modules}
    texts = {
        path: _TEMPLATES.get_template(f"{name}.jinja").render(values) for path, name in templates.items()
    }
    if language == "go":
        kit = _HERE.parent / "shimkit" / "go"
        for path in sorted([*kit.glob("*.go"), kit / "go.mod"]):
            if not path.name.endswith("_test.go"):
                texts[f"fitlaws-adapter/shimkit/{path.name}"] = path.read_text(encoding="utf-8")
    return texts
