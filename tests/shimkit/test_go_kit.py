import os
import subprocess

import pytest

from fitlaws.targets._go import KIT


@pytest.mark.system
def test_the_kits_own_tests_pass():
    done = subprocess.run(
        ["go", "test", "-trimpath", "-vet=all", "-timeout=2m", "-v", "."],
        cwd=KIT,
        env={**os.environ, "CGO_ENABLED": "0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "--- PASS" in done.stdout
