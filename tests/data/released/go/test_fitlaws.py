"""One test for each law. Those that the adapter has no operation for are skipped."""

import shlex
from pathlib import Path

import fitlaws

adapter = Path(__file__).parent / "fitlaws-adapter"

# The timeout leaves room for the first compilation.
test_laws = fitlaws.suite("cmd:" + shlex.join(["go", "-C", str(adapter), "run", "."]), timeout=180)
