"""Failures, named for the response that they need."""

from fner.errors import FnerError


class FatalError(FnerError):
    """Trying again cannot help: end the process, with a message that names the fix."""


class UnavailableError(FnerError):
    """A batch cannot be processed yet: put it back, stay in the group, and try again."""


class ReconnectError(FnerError):
    """Kafka failed, and the clients' state is unknown: make new ones, and resume from the committed offsets."""
