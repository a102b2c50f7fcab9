import pytest

ADAPTER = """
import asyncio, sys, time
import fitlaws
from fitlaws_models import has_resource

class Adapter:
    {head} has_resource(self, {parameters}):
        {body}
"""


@pytest.fixture
def check(command, project):
    def run(body, *options, head="def", parameters="want, available"):
        project("mine.py", ADAPTER.format(body=body, head=head, parameters=parameters))
        return command("check", "mine.py:Adapter", "--cases", 50, "--json", "report.json", *options)

    return run


def test_it_may_print_and_change_its_arguments(check):
    run = check("print('noise'); fits = has_resource(want, available); want.clear(); return fits")
    assert run.status == 0
    assert "noise" not in run.out
    statuses = {law["name"]: law["status"] for law in run.report["targets"][0]["laws"]}
    assert (statuses["has_resource.agrees"], statuses["enforce.survivors-fit"]) == ("passed", "unsupported")


@pytest.mark.parametrize(
    ("body", "how", "message"),
    [
        ("pass", {}, "expected true or false, found null"),
        ("return object()", {}, "not plain data"),
        ("want['again'] = [want]; return want", {}, "it holds itself"),
        ("sys.exit(4)", {}, "called exit(4)"),
        ("raise fitlaws.AdapterError('no licence')", {}, "no licence"),
        ("return True", {"head": "async def", "parameters": "a"}, "must be has_resource(want, available)"),
        ("return True", {"parameters": "a, b"}, "must be has_resource(want, available)"),
        ("return (", {}, "cannot load mine.py:Adapter: SyntaxError"),
    ],
)
def test_a_broken_adapter_is_not_a_finding(check, body, how, message):
    run = check(body, **how)
    assert run.status == 2
    assert message in run.err


def test_an_operation_may_be_async(check):
    run = check("await asyncio.sleep(0); return has_resource(want, available)", head="async def")
    assert (run.status, run.report["checked"]) == (0, 50)


def test_a_hang_is_interrupted(check):
    run = check("time.sleep(120)", "--timeout", 0.2)
    assert run.status == 2
    assert "no answer in 0.2 s; it was in has_resource, mine.py" in run.err


def test_an_exception_is_a_crash_with_its_place(check):
    run = check("return has_resource(want, {kind: available[kind] for kind in want})")
    (finding,) = run.report["findings"]
    assert finding["observed"]["error"]["message"].startswith("KeyError: 'gpu' (in ")
    assert finding["mutants"] == ["absent-crashes"]


def test_refused_cases_are_not_counted_as_checked(check):
    run = check(
        "if len(want) > 1: raise fitlaws.Refused('one kind')\n        return has_resource(want, available)"
    )
    counts = run.report["targets"][0]["operations"]["has_resource"]
    assert counts["refused"] > 0
    assert run.report["checked"] == 50 - counts["refused"]
    assert "went unchecked" in run.out


def test_a_module_in_the_working_folder(command, project):
    project("only_here/__init__.py", "")
    project("only_here/logic.py", "from fitlaws_models import has_resource")
    assert command("check", "only_here:logic", "--cases", 20).status == 2
    assert command("check", "only_here.logic:", "--cases", 20).status == 0


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("swarmkitt", "did you mean 'swarmkit'?"),
        ("mutant:inverted", "unknown mutant"),
        ("nowhere.module:thing", "No module named 'nowhere'"),
        ("json:decoder", "has none of the methods"),
        ("cmd:", "needs a command"),
        ("cmd:'open", "cannot split"),
        ("swarmkit@", "nothing follows the @"),
    ],
)
def test_a_wrong_target(command, target, message):
    run = command("check", target)
    assert run.status == 2
    assert message in run.err
