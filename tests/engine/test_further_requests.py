"""Laws that expect one answer to several further cases."""

from types import SimpleNamespace

import pytest

from fitlaws.adapters.python import PythonAdapter
from fitlaws.domains.cluster.cases import HasResource
from fitlaws.engine.judge import Judge
from fitlaws.errors import Refused
from fitlaws_models import has_resource

MONOTONE = "has_resource.monotone"
CASE = HasResource({"gpu": 3}, {"gpu": 5})
MORE_THERE, LESS_WANTED = ({"gpu": 3}, {"gpu": 6}), ({"gpu": 2}, {"gpu": 5})


def judge(*cases, wrong=(), refused=()):
    def answer(want, available):
        if (want, available) in refused:
            raise Refused("no")
        return has_resource(want, available) != ((want, available) in wrong)

    return Judge(PythonAdapter(SimpleNamespace(has_resource=answer), 20)).judge(cases)


@pytest.mark.parametrize(
    ("refused", "held"), [([], True), ([MORE_THERE], True), ([MORE_THERE, LESS_WANTED], False)]
)
def test_a_law_has_held_only_if_some_further_case_was_answered(refused, held):
    (verdict,) = judge(CASE, refused=refused)
    assert (MONOTONE in verdict.held, verdict.broken) == (held, {})


@pytest.mark.parametrize("wrong", [[MORE_THERE], [LESS_WANTED], [MORE_THERE, LESS_WANTED]])
def test_the_first_wrong_answer_breaks_the_law_and_is_its_witness(wrong):
    (verdict,) = judge(CASE, wrong=wrong)
    assert (list(verdict.broken), MONOTONE in verdict.held, verdict.direct) == ([MONOTONE], False, False)
    assert verdict.violation.expected is True
    assert (verdict.witness.case, verdict.witness.law) == (HasResource(*wrong[0]), "has_resource.agrees")


def test_a_broken_law_leaves_the_other_cases_their_own_answers():
    too_much = HasResource({"gpu": 9}, {"gpu": 1})
    verdicts = judge(too_much, CASE, too_much, wrong=[MORE_THERE])
    assert [it.passed for it in verdicts] == [True, False, True]
