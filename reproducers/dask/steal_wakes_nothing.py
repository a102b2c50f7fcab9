"""When the task at the head of a worker's queue is stolen, the next one does not start though it fits."""

import asyncio

from _cluster import another_worker, cluster, reaches, report
from distributed import Event


async def main():
    async with cluster() as (scheduler, _, client), another_worker(scheduler, 2, GPU=2, DISK=2) as victim:

        def submit(key, priority, **resources):
            return client.submit(Event.wait, Event("end"), key=key, priority=priority, resources=resources)

        holder = submit("holder", 2, GPU=1, DISK=1)
        await reaches(victim.state.tasks, holder.key, "executing")
        large = submit("large", 1, GPU=2)
        await reaches(victim.state.tasks, large.key, "constrained")
        small = submit("small", 0, GPU=1, DISK=1)
        await reaches(victim.state.tasks, small.key, "constrained")

        async with another_worker(scheduler, GPU=2) as thief:
            await reaches(thief.state.tasks, large.key, "executing")
            free = f"its worker has a thread and {victim.state.available_resources} free"
            await report(victim.state.tasks, small.key, "constrained", free)
            await Event("end").set()
            await client.gather([holder, large, small])


asyncio.run(main())
