"""An allocator in a world that does not wait for it, and in which calls and reports go wrong."""

from fitlaws_models.disturbances.bursts import Bursts
from fitlaws_models.disturbances.calls import Calls
from fitlaws_models.disturbances.endings import Endings
from fitlaws_models.disturbances.news import News
from fitlaws_models.disturbances.outside import Outside

__all__ = ["Bursts", "Calls", "Disturbed", "Endings", "News", "Outside"]


class Disturbed(Bursts, News, Calls, Endings, Outside):
    """For quotas, preemption, gangs and shares too, derive a class from this and then `Scheduler`."""
