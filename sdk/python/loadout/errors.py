"""The runtime's errors. Each keeps its type, data and cause on its way to and from Loadout."""

from __future__ import annotations

from typing import Any

__all__ = [
    "APIError",
    "ConfigError",
    "DependencyNotReadyError",
    "InvalidInputError",
    "LimitError",
    "LoadoutError",
    "MCPError",
    "MissingDependencyError",
    "MissingParameterError",
    "NotFoundError",
    "PermissionDeniedError",
    "SkillError",
    "SkillTimeoutError",
    "TemplateError",
    "TokenLimitExceededError",
]


class LoadoutError(Exception):
    """The base of all others. `transient` says that the call is safe to repeat, and may work a moment later."""

    def __init__(
        self,
        message: object = "",
        *,
        transient: bool = False,
        data: dict[str, Any] | None = None,
        hint: str | None = None,
        path: str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = str(message)
        self.transient = transient
        self.data = data or {}
        self.hint = hint
        self.path = path
        self.line = line

    @property
    def type(self) -> str:
        """The name by which Loadout knows it. A skill's own subclass goes by its parent's."""
        return next((kind.__name__ for kind in self.__class__.__mro__ if kind in _TYPES.values()), "SkillError")


class MissingParameterError(LoadoutError):
    """A prompt's parameter is missing or None. `data["parameter"]` names it."""


class TemplateError(LoadoutError):
    """A prompt cannot be loaded or rendered."""


class TokenLimitExceededError(LoadoutError):
    """The messages do not fit the window, even after compaction."""


class InvalidInputError(LoadoutError):
    """An input does not fit, or a function of the SDK was called wrongly."""


class ConfigError(LoadoutError):
    """A declaration is wrong."""


class NotFoundError(LoadoutError):
    """Nothing has that name."""


class MCPError(LoadoutError):
    """An MCP server or its tool failed."""


class APIError(LoadoutError):
    """A provider failed."""


class DependencyNotReadyError(LoadoutError):
    """`data["chain"]` leads from what was asked for to what failed."""


class MissingDependencyError(LoadoutError):
    """A program, a path, an interpreter or an import is missing."""


class PermissionDeniedError(LoadoutError):
    """The skill has not declared what it tried to use."""


class SkillTimeoutError(LoadoutError):
    """A skill ran past its timeout."""


class LimitError(LoadoutError):
    """A limit of size or of waiting calls was passed."""


class SkillError(LoadoutError):
    """Any other failure of a skill."""


_TYPES = {kind.__name__: kind for kind in LoadoutError.__subclasses__()}


def _error_from(sent: dict[str, Any]) -> LoadoutError:
    details = {key: sent[key] for key in ("transient", "data", "hint", "path", "line") if key in sent}
    error = _TYPES.get(sent["type"], SkillError)(sent["message"], **details)
    if "cause" in sent:
        error.__cause__ = _error_from(sent["cause"])
    return error
