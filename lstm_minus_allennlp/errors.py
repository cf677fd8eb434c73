"""The errors that users are meant to read."""

from typing import Optional


class InputError(ValueError):
    """Input that cannot be used. Prints as `FILE:LINE: cause`."""

    def __init__(self, source: str, line: Optional[int], cause: str) -> None:
        super().__init__(source, line, cause)
        self.source, self.line, self.cause = source, line, cause

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return f"{place}: {self.cause}"


class ModelError(RuntimeError):
    """A model that cannot be loaded, or cannot do what was asked of it."""
