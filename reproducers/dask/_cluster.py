"""A real Dask scheduler, worker and client on the loopback interface, for the scripts beside this file.

Run one with `pip install distributed && python NAME.py`. It prints REPRODUCED if the fault is there.
"""

import asyncio
import contextlib
import logging

from distributed import Client, Scheduler, Worker

LOOPBACK = {"host": "127.0.0.1", "port": 0, "dashboard_address": "127.0.0.1:0"}

logging.getLogger("distributed").setLevel(logging.ERROR)


@contextlib.asynccontextmanager
async def cluster(**resources):
    async with (
        Scheduler(dashboard=False, **LOOPBACK) as scheduler,
        Worker(scheduler.address, nthreads=4, resources=resources, **LOOPBACK) as worker,
        Client(scheduler.address, asynchronous=True) as client,
    ):
        yield scheduler, worker, client


def another_worker(scheduler, nthreads=4, name=None, **resources):
    return Worker(scheduler.address, nthreads=nthreads, name=name, resources=resources, **LOOPBACK)


async def reaches(tasks, key, *states):
    """Wait until the scheduler's or the worker's table of tasks has `key` in one of `states` (None: gone)."""
    async with asyncio.timeout(60):
        while getattr(tasks.get(key), "state", None) not in states:
            await asyncio.sleep(0.01)


async def report(tasks, key, state, circumstances):
    """Leave time for Dask's periodic work, such as heartbeats and work stealing, to put things right."""
    await asyncio.sleep(2)
    if tasks[key].state == state:
        print(f"REPRODUCED: {key!r} is still {state}; {circumstances}")
    else:
        print(f"not reproduced: {key!r} is {tasks[key].state}")
