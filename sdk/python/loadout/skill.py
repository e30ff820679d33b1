"""What a skill uses. Each function is also a method of `Skill`."""

from __future__ import annotations

import logging
from typing import Any

from . import _link, errors
from ._link import request
from .clients import ApiClient, McpClient, SkillClient, merged
from .errors import *  # noqa: F403

__all__ = [
    "Skill",
    "cache",
    "count_tokens",
    "get_api_client",
    "get_mcp_client",
    "get_skill_client",
    "logger",
    "queued_run",
    "render_messages",
    "render_prompt",
]
__all__ += errors.__all__

logger = logging.getLogger("skill")


class Cache:
    """JSON values that outlive a call. `ttl` is in seconds."""

    def get(self, key: str, default: Any = None) -> Any:
        answer = request("cache.get", key=key)
        return answer.get("value") if answer["found"] else default

    def set(self, key: str, value: Any, ttl: float | None = None) -> None:
        request("cache.set", key=key, value=value, ttl=ttl)

    def delete(self, key: str) -> None:
        request("cache.delete", key=key)

    def __contains__(self, key: str) -> bool:
        return request("cache.get", key=key)["found"]


cache = Cache()


def queued_run() -> dict[str, Any] | None:
    """The `id` and `attempt` of the queue's run that this call is part of, if any."""
    return _link.queued_run


def get_api_client(name: str) -> ApiClient:
    request("client.open", kind="api", name=name)
    return ApiClient(name)


def get_mcp_client(name: str | None = None, *, capability: str | None = None) -> McpClient:
    """By a server's name, or by a capability that several may offer."""
    wanted = name or capability or ""
    request("client.open", kind="mcp", name=wanted)
    return McpClient(wanted)


def get_skill_client(name: str) -> SkillClient:
    request("client.open", kind="skill", name=name)
    return SkillClient(name)


def render_prompt(name: str, values: dict[str, Any] | None = None, /, **more: Any) -> str:
    """The prompt as one text, compacted to fit its window."""
    return request("prompt.render", name=name, values=merged(values, more))["text"]


def render_messages(name: str, values: dict[str, Any] | None = None, /, **more: Any) -> list[dict[str, str]]:
    """The same as chat messages, with the base layer as the system message."""
    return request("prompt.render", name=name, values=merged(values, more))["messages"]


def count_tokens(
    text: str | list[dict[str, Any]] | None = None,
    model: str | None = None,
    *,
    messages: list[dict[str, Any]] | None = None,
    tools: list[dict[str, Any]] | None = None,
) -> int:
    """Of a text, or of messages and their tools."""
    if isinstance(text, list):
        text, messages = None, text
    return request("tokens.count", text=text, messages=messages, tools=tools, model=model)["tokens"]


class Skill:
    """One instance serves many calls, one at a time. All of its members work in `__init__` too."""

    config: dict[str, Any]
    logger = logger
    cache = cache
    count_tokens = staticmethod(count_tokens)
    get_api_client = staticmethod(get_api_client)
    get_mcp_client = staticmethod(get_mcp_client)
    get_skill_client = staticmethod(get_skill_client)
    render_messages = staticmethod(render_messages)
    render_prompt = staticmethod(render_prompt)

    def __new__(cls, *_args: Any, **_keywords: Any):
        # A subclass need not call `super().__init__()`.
        skill = super().__new__(cls)
        skill.config = _link.config
        return skill

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        if config is not None:
            self.config = config

    def execute(self, *_args: Any, **_input: Any) -> Any:
        """Gets the input as keyword arguments, and returns JSON data. It may be `async`."""
        raise NotImplementedError(f"{type(self).__name__} has no execute method")
