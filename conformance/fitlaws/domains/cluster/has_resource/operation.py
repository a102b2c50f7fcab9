"""`has_resource` as the engine sees it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product

from fitlaws.core import shape
from fitlaws.core.dialect import Dialect
from fitlaws.core.law import Violation
from fitlaws.core.operation import Operation
from fitlaws.core.registry import add_operation
from fitlaws.domains.cluster import shrink
from fitlaws.domains.cluster.arithmetic import show_resources
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.domains.cluster.contents import contents
from fitlaws.domains.cluster.family import CLUSTER, amount_classes, every_map, reference, subsets
from fitlaws.domains.cluster.has_resource.generate import generate
from fitlaws.domains.cluster.validate import check_dialect, outside, valid_question
from fitlaws.domains.cluster.variants import extreme
from fitlaws_models.resources import Amount


def _reference(changes: tuple[type, ...], playing: Dialect | None) -> Callable[[HasResource], bool]:
    rules = reference(changes, playing)()
    return lambda case: rules.has_resource(case.want, case.available)


def _every_question(**kinds: Iterable[Amount]) -> Iterator[HasResource]:
    return (HasResource(*pair) for pair in product(every_map(**kinds), repeat=2) if pair[0])


def _describe(case: HasResource, answer: object, violation: Violation | None) -> list[str]:
    return [f"want       {show_resources(case.want)}", f"available  {show_resources(case.available)}"]


add_operation(
    Operation(
        case=HasResource,
        result=bool,
        cases=2000,
        generate=generate,
        validate=valid_question,
        outside=outside,
        check_dialect=partial(check_dialect, "has_resource"),
        read_answer=lambda case, answer, dialect: shape.flag(answer, "result"),
        reference=_reference,
        traits=lambda case: contents(case).traits,
        extreme=extreme,
        classes=lambda case: amount_classes(contents(case), case.available, [case.want]),
        scopes={
            "one kind: absent, 0 to 4, or any of the ids A, B, C": partial(
                _every_question, gpu=[*range(5), *subsets("ABC")]
            ),
            "two kinds: one absent or 0 to 3, the other absent or any of the ids A, B": partial(
                _every_question, vram=range(4), gpu=subsets("AB")
            ),
        },
        family=CLUSTER,
        shrinks=shrink.shrinks,
        describe=_describe,
    )
)
