"""The errors that fitlaws raises on purpose. Each message is written for the user, with no traceback."""

from __future__ import annotations

import traceback


class FitlawsError(Exception):
    """Something stopped fitlaws from judging: exit status 2."""


class SetupError(FitlawsError):
    """A target could not be found, built or started."""


class LawError(SetupError):
    """A law that a user added is wrongly defined, or could not judge a case."""

    def __init__(self, name: object, cause: str) -> None:
        super().__init__(f"the law {name} {cause}")


class InputError(FitlawsError):
    """A file or a setting is unreadable, ambiguous or invalid."""


class AdapterError(FitlawsError):
    """An adapter died, hung or broke the protocol, on `case` if that is known."""

    def __init__(self, message: str, case: dict[str, object] | None = None) -> None:
        super().__init__(message)
        self.case = case


class Invalid(ValueError):
    """Data has the wrong shape at `place`, a path such as `tasks[0].id`. Callers add where it came from."""

    def __init__(self, place: str, cause: str) -> None:
        place = place.replace("\n", "\\n")  # It may hold the user's keys, and messages are printed by lines.
        super().__init__(f"{place}: {cause}" if place else cause)
        self.place, self.cause = place, cause

    def inside(self, outer: str) -> Invalid:
        """The same complaint about data that lies at `outer`."""
        joint = "." if outer and self.place and not self.place.startswith("[") else ""
        return Invalid(outer + joint + self.place, self.cause)


class Interruption(BaseException):
    """Takes control back from an adapter. Not an `Exception`, so that the system does not catch it."""


class Refused(Exception):
    """Raised by a Python adapter when the system's own validation turns the input down."""


def own_trouble(error: BaseException) -> str:
    """The message for an exception that fitlaws did not expect."""
    if isinstance(error, MemoryError):
        traceback.clear_frames(error.__traceback__)  # Their variables may be what filled the memory.
        return "out of memory"
    trace = "".join(traceback.format_exception(error)).rstrip()
    return f"this is a fault of fitlaws, not of the target. Please report it, with these lines:\n{trace}"
