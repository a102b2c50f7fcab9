"""One wrong operator, in each of the forms that code around it commonly takes.

The same slip behaves differently where an absent kind, or a list of ids, reaches the comparison as zero.
With a mutant for each form, it is still one finding.
"""

from __future__ import annotations

import operator
from collections.abc import Callable

from fitlaws.core.registry import mutant
from fitlaws_models.resources import Amount, Arithmetic, Count, count_of

Comparison = Callable[[Count, Count], bool]
Reach = Callable[[Amount | None], bool]

# What is compared: `want`, then `have`.
_SLIPS: dict[str, tuple[str, Comparison]] = {
    "inverted-comparison": ("the discrete comparison were inverted", operator.ge),
    "negated-comparison": ("the discrete comparison were inverted, equality and all", operator.gt),
    "strict-comparison": ("an exact fit were refused (< for ≤)", operator.lt),
    "one-too-many": ("one more than there is were allowed", lambda want, have: want <= have + 1),
}
# Which of a node's amounts reach the wrong comparison.
_FORMS: dict[str, tuple[str, Reach]] = {
    "": ("", lambda have: have is not None and not isinstance(have, (list, tuple))),
    "-when-absent": (", with an absent kind as zero", lambda have: not isinstance(have, (list, tuple))),
    "-throughout": (", with an absent or named kind as zero", lambda have: True),
}


def _slip(compare: Comparison, reaches: Reach) -> type[Arithmetic]:
    class Slip(Arithmetic):
        def covers(self, have: Amount | None, want: Amount) -> bool:
            if isinstance(want, (list, tuple)) or not reaches(have):
                return super().covers(have, want)
            return compare(want, count_of(have))

    return Slip


for _name, (_as_if, _compare) in _SLIPS.items():
    for _suffix, (_detail, _reaches) in _FORMS.items():
        mutant(_name + _suffix, _as_if + _detail, "comparison")(_slip(_compare, _reaches))
