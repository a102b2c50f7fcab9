"""A task that names a worker waits for ever once that worker has restarted under the same name."""

import asyncio

from _cluster import another_worker, cluster, reaches, report


async def main():
    async with cluster() as (scheduler, _, client):
        async with another_worker(scheduler, name="alice", GPU=1):
            task = client.submit(int, key="task", workers="alice", resources={"GPU": 1})
            await task
        await reaches(scheduler.tasks, task.key, "no-worker")  # Its result went with the worker.
        async with another_worker(scheduler, name="alice", GPU=1):
            await report(scheduler.tasks, task.key, "no-worker", "'alice' is back, and idle")


asyncio.run(main())
