"""A job with `threads: 0` waits while every core is taken. Give `greedy` to try that selector."""

import sys

from _workflow import run_together

selector = sys.argv[1] if sys.argv[1:] else "ilp"
if run_together(f"--scheduler {selector} --cores 1", threads=(1, 0)):
    print("not reproduced: the job of 0 threads ran at once")
elif run_together(f"--scheduler {selector} --cores 2", threads=(1, 0)):
    print("REPRODUCED: a job of 0 threads waited for a core; with one to spare, it ran at once")
else:
    print("not reproduced: the job waited with a core to spare too")
