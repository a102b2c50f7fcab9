"""A worker keeps a queued task that it has become too small for, and every task behind it waits for ever."""

import asyncio

from _cluster import cluster, reaches, report
from distributed import Event


async def main():
    async with cluster(GPU=2) as (_, worker, client):
        holder = client.submit(Event.wait, Event("end"), key="holder", resources={"GPU": 1})
        await reaches(worker.state.tasks, holder.key, "executing")
        large = client.submit(int, key="large", resources={"GPU": 2}, priority=1)
        await reaches(worker.state.tasks, large.key, "constrained")

        await worker.set_resources(GPU=1)
        await Event("end").set()
        await holder
        small = client.submit(int, key="small", resources={"GPU": 1})
        await reaches(worker.state.tasks, small.key, "constrained", "memory")
        idle = f"the idle worker has {worker.state.available_resources}"
        await report(worker.state.tasks, small.key, "constrained", idle)


asyncio.run(main())
