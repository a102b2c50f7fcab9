"""One worker's rate against a target, over that of its shim fed the very same requests from a file."""

import argparse
import os
import subprocess
import tempfile
import time

from fuzz_common import OneWorker, table

from fitlaws.adapters.process import ProcessAdapter
from fitlaws.core.registry import OPERATIONS
from fitlaws.core.wire import encode
from fitlaws.formats.settings import Settings
from fitlaws.fuzz.worker import collect_rarely
from fitlaws.targets._target import Target

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("target", nargs="?", default="swarmkit")
parser.add_argument("--seconds", type=float, default=8)
parser.add_argument("--rounds", type=int, default=2)
parser.add_argument("--op", action="append")
options = parser.parse_args()

target = Target(options.target)
launch = target.recipe.prepare(options.target.partition("@")[2] or None, print)
sent = []
submit = ProcessAdapter.submit


def submit_and_record(adapter, cases):
    sent.extend(cases)
    return submit(adapter, cases)


def search(worker, seconds):
    sent.clear()
    started, cpu = time.perf_counter(), time.process_time()
    worker.search.run(until=lambda: time.perf_counter() >= started + seconds)
    return time.perf_counter() - started, time.process_time() - cpu


def from_file(requests):
    with tempfile.TemporaryFile() as file:
        for number, request in enumerate([{"op": "hello", "protocol": 1}, *(it.data for it in requests)], 1):
            file.write(encode({"id": number, **request}) + b"\n")
        file.seek(0)
        environment = {**os.environ, **launch.env}
        started, cpu = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(launch.argv, stdin=file, stdout=subprocess.DEVNULL, env=environment, check=True)
        return time.perf_counter() - started, sum(os.times()[2:4]) - cpu


ProcessAdapter.submit = submit_and_record
worker = OneWorker(options.target, options.op or OPERATIONS, "shim", baseline=target.baseline(Settings()))
collect_rarely()
rows = []
with worker.adapter:
    search(worker, options.seconds)  # The first meetings with the known faults, each of which is shrunk.
    start_up = from_file([])[0]
    for _ in range(options.rounds):
        seconds, own_cpu = search(worker, options.seconds)
        alone, shim_cpu = from_file(sent)
        alone -= start_up
        rates = f"{len(sent) / seconds:,.0f}", f"{len(sent) / alone:,.0f}"
        rows.append([*rates, f"{alone / seconds:.0%}", f"{shim_cpu / (shim_cpu + own_cpu):.0%}"])
table(["requests /s, searching", "from a file", "ratio", "the shim's share of CPU time"], rows)
