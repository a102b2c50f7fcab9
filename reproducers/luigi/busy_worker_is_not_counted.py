"""Once a task has run for `worker_disconnect_delay`, one that is blocked by it hoards its other resources.

Run it with `pip install luigi` and `python`. It prints REPRODUCED if the fault is there.
Real workers, each in a thread, share one scheduler. The delay is cut from 60 seconds to 2.
"""

import logging
import threading
import time

import luigi
from luigi.scheduler import Scheduler
from luigi.worker import Worker

DELAY = 2
END = threading.Event()
STARTED = {name: threading.Event() for name in ("writer", "blocked", "early", "late")}


class Job(luigi.Task):
    name = luigi.Parameter()
    needs = luigi.DictParameter()

    def process_resources(self):
        return dict(self.needs)

    def complete(self):
        return False

    def run(self):
        STARTED[self.name].set()
        if self.name == "writer":
            END.wait()


class OneCallAtATime:
    """As the scheduler's server takes them."""

    def __init__(self, scheduler):
        self.scheduler, self.lock = scheduler, threading.Lock()

    def __getattr__(self, name):
        def call(*arguments, **options):
            with self.lock:
                return getattr(self.scheduler, name)(*arguments, **options)

        return call


def launch(name, **needs):
    options = {"wait_interval": 0.05, "wait_jitter": 0, "ping_interval": 0.1, "keep_alive": True}
    worker = Worker(scheduler, worker_id=name, no_install_shutdown_handler=True, **options)
    worker.add(Job(name, needs))

    def work():
        with worker:
            worker.run()

    threading.Thread(target=work).start()


logging.disable(logging.WARNING)
scheduler = OneCallAtATime(Scheduler(resources={"write": 1, "query": 1}, worker_disconnect_delay=DELAY))
launch("writer", write=1)
STARTED["writer"].wait()
launch("blocked", write=1, query=1)
launch("early", query=1)
early = STARTED["early"].wait(DELAY)
time.sleep(DELAY)
launch("late", query=1)
late = STARTED["late"].wait(1)
END.set()
if early and not late:
    print("REPRODUCED: 'late' waits with query=1 free, where 'early', which asked for the same, ran")
else:
    print(f"not reproduced: 'early' ran: {early}; 'late' ran: {late}")
