"""When the task at the head of a worker's queue is cancelled, the next one does not start though it fits."""

import asyncio

from _cluster import cluster, reaches, report
from distributed import Event


async def main():
    async with cluster(GPU=2) as (_, worker, client):
        holder = client.submit(Event.wait, Event("end"), key="holder", resources={"GPU": 1})
        await reaches(worker.state.tasks, holder.key, "executing")
        large = client.submit(int, key="large", resources={"GPU": 2}, priority=1)
        await reaches(worker.state.tasks, large.key, "constrained")
        small = client.submit(int, key="small", resources={"GPU": 1})
        await reaches(worker.state.tasks, small.key, "constrained")

        await large.cancel()
        await reaches(worker.state.tasks, large.key, None)
        free = f"the worker has {worker.state.available_resources} free"
        await report(worker.state.tasks, small.key, "constrained", free)
        await Event("end").set()
        await holder


asyncio.run(main())
