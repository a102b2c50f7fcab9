"""A task queued on a worker for its one GPU does not start when the worker gains a second."""

import asyncio

from _cluster import cluster, reaches, report
from distributed import Event


async def main():
    async with cluster(GPU=1) as (_, worker, client):
        holder = client.submit(Event.wait, Event("end"), key="holder", resources={"GPU": 1})
        await reaches(worker.state.tasks, holder.key, "executing")
        queued = client.submit(int, key="queued", resources={"GPU": 1})
        await reaches(worker.state.tasks, queued.key, "constrained")

        await worker.set_resources(GPU=2)
        free = f"the worker has {worker.state.available_resources} free"
        await report(worker.state.tasks, queued.key, "constrained", free)
        await Event("end").set()
        await holder


asyncio.run(main())
