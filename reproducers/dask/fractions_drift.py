"""After tasks of 0.3 and 0.1 GPU have come and gone, an idle worker with 1 GPU cannot run a task of 1."""

import asyncio

from _cluster import cluster, reaches, report
from distributed import Event


async def main():
    async with cluster(GPU=1) as (_, worker, client):
        futures = {}
        for key, share in (("first", 0.3), ("second", 0.1)):
            futures[key] = client.submit(Event.wait, Event(key), key=key, resources={"GPU": share})
            await reaches(worker.state.tasks, key, "executing")
        for key, future in futures.items():
            await Event(key).set()
            await future

        futures["whole"] = client.submit(int, key="whole", resources={"GPU": 1})
        await reaches(worker.state.tasks, "whole", "constrained", "memory")
        idle = f"the idle worker has {worker.state.available_resources}"
        await report(worker.state.tasks, "whole", "constrained", idle)


asyncio.run(main())
