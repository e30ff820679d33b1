"""The line to Loadout: JSON-RPC 2.0, one message a line."""

import itertools
import json
import os
import threading

from .errors import ConfigError, InvalidInputError, _error_from

_REQUEST = "request"


def _plain(value):
    """What `json` cannot write by itself, and has one obvious spelling."""
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (set, frozenset)):
        return list(value)
    raise TypeError(f"{type(value).__name__} is no JSON type")


encode = json.JSONEncoder(default=_plain, allow_nan=False, separators=(",", ":")).encode


class Link:
    """Whichever thread waits also reads, so that a call costs no switch between threads."""

    def __init__(self):
        # From here on, whatever the skill or its children print goes to stderr, and they read nothing.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._ids = itertools.count(1)
        self._writing = threading.Lock()
        self._arrival = threading.Condition()
        self._inbox = {}
        self._is_reading = False

    def send(self, **message):
        line = encode({"jsonrpc": "2.0", **message}).encode() + b"\n"
        with self._writing:
            self._output.write(line)
            self._output.flush()

    def next_request(self):
        return self._wait(_REQUEST)

    def request(self, method, params):
        number = next(self._ids)
        try:
            self.send(id=number, method=method, params=params)
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"the arguments of {method} are not JSON: {error}") from None
        answer = self._wait(number)
        if "error" in answer:
            raise _error_from(answer["error"]["data"])
        return answer["result"]

    def _wait(self, key):
        with self._arrival:
            while key not in self._inbox:
                if self._is_reading:
                    self._arrival.wait()
                else:
                    self._read()
            return self._inbox.pop(key)

    def _read(self):
        self._is_reading = True
        self._arrival.release()
        try:
            line = self._input.readline()
        finally:
            self._arrival.acquire()
            self._is_reading = False
            self._arrival.notify_all()
        if not line:
            # Loadout is done with this process, which a thread of the skill's must not keep alive.
            os._exit(0)
        message = json.loads(line)
        self._inbox[_REQUEST if "method" in message else message["id"]] = message


current = None
#: The `config` of the call that is running.
config = {}
queued_run = None


def _leave():
    global current
    current = None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave)


def request(method, /, **params):
    if current is None:
        raise ConfigError(
            f"{method} works only in the process that Loadout started for the skill",
            hint="Run the skill with `loadout skill call NAME`, and use threads in place of child processes.",
        )
    return current.request(method, {key: value for key, value in params.items() if value is not None or key == "value"})
