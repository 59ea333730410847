"""What can go wrong, by the exit status that it leads to."""


class MaxgentError(Exception):
    """A failure whose message is written for the user."""

    exit_status = 2


class InputError(MaxgentError, ValueError):
    """The input is refused."""


class Infeasible(InputError):
    """No real vector satisfies the constraints."""


class Unbounded(InputError):
    """Some variables can grow without limit."""


class Undecided(MaxgentError):
    """The question is sound, but the time or precision allowed did not settle it."""

    exit_status = 3


class Disagreement(MaxgentError):
    """Two routes to one number gave different answers."""

    exit_status = 1
