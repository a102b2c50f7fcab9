"""The optional features of nodes, tasks and histories. docs/development.md shows how to add one.

Each module owns its dialect choices, generator moves, shrinks, laws and mutants, and says what may keep a
task waiting or justify an eviction. Generators draw in this order, so a new feature goes last.
The mutants of a module that is compiled are in `mutants`, under its name.
"""

from importlib import import_module
from importlib.util import find_spec

_ORDER = "reserved task_limit health labels label_case availability finish restart node_updates removal"
_ORDER += " resize parts kinds oversized shares quotas gangs preemption disturbances"
for _name in _ORDER.split():
    import_module(f"{__name__}.{_name}")
    if find_spec(_mutants := f"{__name__}.mutants.{_name}"):
        import_module(_mutants)
