"""Errors that users can act on. Each message gives the value, the cause and the way out."""


class FnerError(Exception):
    """The base of every error that is the input's fault rather than the program's."""


class ArticleError(FnerError):
    """An input is not a usable article. `reason` is the short code that a reject carries."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class ModelError(FnerError):
    """A model file is missing, damaged or of an unknown format."""


class CorpusError(FnerError):
    """A labelled corpus is malformed."""
