"""A task that waits for a GPU is not scheduled when a worker gains one."""

import asyncio

from _cluster import cluster, reaches, report


async def main():
    async with cluster() as (scheduler, worker, client):
        future = client.submit(int, key="waiting", resources={"GPU": 1})
        await reaches(scheduler.tasks, future.key, "no-worker")

        await worker.set_resources(GPU=1)
        await client.submit(int, key="later", resources={"GPU": 1})
        await report(scheduler.tasks, future.key, "no-worker", "a later task of the same size has run")


asyncio.run(main())
