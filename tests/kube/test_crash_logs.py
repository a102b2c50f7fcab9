import sys

import pytest

from fitlaws.kube.program import Program

GO = """\
I0101 starting
panic: runtime error: index out of range [1] with length 1 [recovered]

goroutine 7 [running]:
k8s.io/apimachinery/pkg/util/runtime.handleCrash({0x1, 0x2}, {0x3})
\t/go/pkg/util/runtime/runtime.go:90 +0x1
panic({0x1?, 0x2?})
\t/usr/local/go/src/runtime/panic.go:787 +0x132
example.com/mine/pool.(*Cards).Take(0xc000, {0x0, 0x1})
\t/src/pool/cards.go:33 +0x5d
main.main()
\t/src/main.go:9 +0x1
"""
PYTHON = """\
Traceback (most recent call last):
  File "/src/main.py", line 9, in <module>
    main()
  File "/src/pool.py", line 33, in fit
    return free[kind]
           ~~~~^^^^^^
KeyError: 'gpu'
"""


@pytest.mark.parametrize(
    ("log", "error", "place"),
    [
        (
            GO,
            "panic: runtime error: index out of range [1] with length 1 [recovered]",
            "pool.Cards.Take, cards.go:33",
        ),
        (PYTHON, "KeyError: 'gpu'", "fit, pool.py:33"),
        ("lost the lease\n", None, None),
    ],
)
def test_a_log_tells_where_a_program_crashed(tmp_path, log, error, place):
    program = Program([sys.executable, "-c", f"raise SystemExit({log!r})"], {}, tmp_path / "log")
    program.start()
    while not (ending := program.ending()):
        pass
    program.stop()
    assert (ending, program.uncaught()) == ("exited with status 1", error and (error, place))
    assert (error or "lost the lease") in program.log_tail()
