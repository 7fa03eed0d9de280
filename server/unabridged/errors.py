"""Failures that a caller can act on. Each message says what failed, on which value, and what to try."""


class UnabridgedError(Exception):
    """Shown to the caller as it is, with no traceback."""


class BadInputError(UnabridgedError):
    """An argument, setting or file that cannot be used."""


class NotALogError(BadInputError):
    """A file in no format that we read."""


class AmbiguousError(BadInputError):
    """Several sessions could be the caller's. The message lists them."""


class OutOfReachError(BadInputError):
    """A session or project that the caller may not write to or search."""


class NotFoundError(UnabridgedError):
    """A session, ref, chapter or source that the archive does not hold."""


class ArchiveError(UnabridgedError):
    """The archive cannot be opened, read or written."""


class BusyError(ArchiveError):
    """Another process held the archive for too long. Trying again is safe."""
