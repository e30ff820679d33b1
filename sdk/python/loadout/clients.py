"""The clients of a skill's dependencies. Loadout makes each request, so none of them holds a key."""

from __future__ import annotations

import json as _json
from functools import partialmethod
from typing import Any

from ._link import request
from .errors import APIError, InvalidInputError

#: The OpenAI SDK gives None for these where a provider leaves them out.
_OPTIONAL = frozenset(
    "annotations audio cached_tokens completion_tokens_details content finish_reason function_call logprobs "
    "prompt_tokens_details reasoning_content reasoning_tokens refusal service_tier system_fingerprint "
    "tool_calls usage".split()
)


class Record(dict):
    """A dict whose keys are also attributes, as in the OpenAI SDK's models."""

    def __getattr__(self, name: str) -> Any:
        if name in self or name in _OPTIONAL:
            return self.get(name)
        raise AttributeError(name)

    def model_dump(self, **_options: Any) -> dict[str, Any]:
        return _json.loads(self.model_dump_json())

    def model_dump_json(self, *, indent: int | None = None, **_options: Any) -> str:
        return _json.dumps(self, indent=indent)

    to_dict = model_dump
    to_json = model_dump_json


def _record(value: Any) -> Any:
    if isinstance(value, dict):
        return Record({key: _record(entry) for key, entry in value.items()})
    return [_record(entry) for entry in value] if isinstance(value, list) else value


def _as_chunk(completion: dict[str, Any]) -> dict[str, Any]:
    for choice in completion["choices"]:
        choice["delta"] = choice.pop("message")
        for index, call in enumerate(choice["delta"].get("tool_calls") or []):
            call["index"] = index
    return {**completion, "object": "chat.completion.chunk"}


class Completions:
    def __init__(self, api: str) -> None:
        self._api = api

    def create(self, *, stream: bool = False, extra_body: dict[str, Any] | None = None, **fields: Any) -> Any:
        """A Chat Completions request. With `stream`, the whole answer comes as one chunk."""
        # The provider's declaration sets the timeout.
        unsent = ("timeout", "stream_options")
        fields = {key: value for key, value in fields.items() if value is not None and key not in unsent}
        completion = request("api.chat", api=self._api, request={**fields, **(extra_body or {})})
        return iter([_record(_as_chunk(completion))]) if stream else _record(completion)


class Chat:
    def __init__(self, api: str) -> None:
        self.completions = Completions(api)


class Response:
    """The answer of a plain HTTP API. The names of its `headers` are in lower case."""

    def __init__(self, api: str, answer: dict[str, Any]) -> None:
        self._api = api
        self.status: int = answer["status"]
        self.status_code = self.status
        self.ok = self.status < 400
        self.headers: dict[str, str] = answer["headers"]
        self.text: str = answer["text"]

    def json(self) -> Any:
        return _json.loads(self.text)

    def raise_for_status(self) -> Response:
        if not self.ok:
            raise APIError(f"api/{self._api} answered {self.status}", data={"status": self.status})
        return self


class ApiClient:
    def __init__(self, name: str) -> None:
        self.name = name
        self.chat = Chat(name)

    def request(
        self,
        method: str,
        path: str = "",
        params: dict[str, Any] | None = None,
        *,
        headers: dict[str, str] | None = None,
        json: Any = None,
        text: str | None = None,
    ) -> Response:
        """`path` is below the API's `base_url`. The body is `json` or `text`."""
        sent = {"path": path, "params": params, "headers": headers, "json": json, "text": text}
        return Response(self.name, request("api.request", api=self.name, method=method.upper(), **sent))

    get = partialmethod(request, "GET")
    post = partialmethod(request, "POST")
    put = partialmethod(request, "PUT")
    patch = partialmethod(request, "PATCH")
    delete = partialmethod(request, "DELETE")


def merged(given: dict[str, Any] | None, more: dict[str, Any]) -> dict[str, Any]:
    """Values may come as one dict, as keywords, or both."""
    if given is not None and not isinstance(given, dict):
        raise InvalidInputError(f"expected a dict or keyword arguments, and got {type(given).__name__}")
    return {**(given or {}), **more}


class McpClient:
    def __init__(self, name: str) -> None:
        self.name = name

    def call(self, tool: str, args: dict[str, Any] | None = None, /, **more: Any) -> dict[str, Any]:
        """The tool's result, with `text` for its text parts, and its structured keys on top."""
        return request("mcp.call", server=self.name, tool=tool, arguments=merged(args, more))

    def list_tools(self) -> list[dict[str, Any]]:
        return request("mcp.tools", server=self.name)


class SkillClient:
    def __init__(self, name: str) -> None:
        self.name = name

    def call(self, input: dict[str, Any] | None = None, /, **more: Any) -> Any:
        return request("skill.call", skill=self.name, input=merged(input, more))

    execute = call
