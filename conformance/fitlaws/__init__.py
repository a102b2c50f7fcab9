"""Laws for the resource logic of schedulers.

This module imports next to nothing, because pytest loads the plugin in every project that has it installed.
"""

from fitlaws._law import law
from fitlaws._regression import assert_conforms
from fitlaws._suite import suite, upgrade_suite
from fitlaws.errors import AdapterError, Refused

__all__ = ["AdapterError", "Refused", "assert_conforms", "law", "suite", "upgrade_suite"]
