"""A task that names a worker before it joins may run on any worker of the same host."""

import asyncio

from _cluster import another_worker, cluster, reaches
from distributed import get_worker


async def main():
    async with cluster(GPU=1) as (scheduler, _, client):
        task = client.submit(lambda: get_worker().name, key="task", workers="alice", resources={"GPU": 1})
        await reaches(scheduler.tasks, task.key, "no-worker")
        async with another_worker(scheduler, name="alice"), another_worker(scheduler, name="bob", GPU=1):
            try:
                print(f"REPRODUCED: a task for 'alice' ran on {await task.result(timeout=10)!r}")
            except TimeoutError:
                print("not reproduced: the task waits for 'alice' to have a GPU")


asyncio.run(main())
