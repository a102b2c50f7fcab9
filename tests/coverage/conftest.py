import sys

import pytest

POOL = """\
LIMIT = 1 << 20


class Pool:
    def fits(self, want, have):
        if isinstance(want, list):
            return isinstance(have, list) and set(want) <= set(have) or not want
        if isinstance(have, list):
            have = 0
        if want > have:  # the comparison
            return False
        return True

    def unused(self):
        return "never"
"""
ADAPTER = """\
from pool import Pool


class Adapter:
    def has_resource(self, want, available):
        return all(Pool().fits(amount, available.get(kind, 0)) for kind, amount in want.items())
"""


@pytest.fixture
def pool(project, monkeypatch):
    """Writes a small right system, with the given text replaced, and returns its target."""

    def write(old="", new="", folder=".", adapter=ADAPTER):
        monkeypatch.delitem(sys.modules, "pool", raising=False)
        project(f"{folder}/pool.py", POOL.replace(old, new))
        project(f"{folder}/adapter.py", adapter)
        return f"{folder}/adapter.py:Adapter"

    yield write
    sys.modules.pop("pool", None)
