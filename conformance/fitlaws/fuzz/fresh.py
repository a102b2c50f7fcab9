"""Fresh cases, with the few values from which they can be made again."""

import msgspec

from fitlaws.core.dialect import Dialect
from fitlaws.core.operation import Case
from fitlaws.core.registry import OPERATIONS
from fitlaws.fuzz.sources import Swarm


class Draw(msgspec.Struct):
    op: str
    seed: str
    growth: int
    usual: bool
    constants: list[int]
    """One for each case, or 0."""

    def cases(self, dialect: Dialect) -> list[Case]:
        swarm, generate = Swarm(self.seed), OPERATIONS[self.op].generate
        swarm.regroup(self.growth, self.usual)
        cases = []
        for constant in self.constants:
            swarm.constant = constant
            cases.append(generate(swarm, dialect))
        return cases


class Drawn(list[Case]):
    """Some given cases, and then those of a draw."""

    def __init__(self, given: list[Case], draw: Draw, dialect: Dialect) -> None:
        super().__init__(given + draw.cases(dialect))
        self.given, self.draw = given, draw
