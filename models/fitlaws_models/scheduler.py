"""The allocator with every feature: quotas, preemption, gangs and shared devices."""

from fitlaws_models.preemption import Preemption
from fitlaws_models.sharing import Sharing


class Scheduler(Preemption, Sharing):
    pass
