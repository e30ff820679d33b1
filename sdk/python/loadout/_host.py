"""Serves one skill to Loadout, a call at a time."""

import copy
import logging
import sys
import types

from . import _link, _loading
from ._failures import error_member
from .errors import InvalidInputError, SkillError
from .skill import logger

_LEVELS = [(logging.ERROR, "error"), (logging.WARNING, "warning"), (logging.INFO, "info"), (0, "debug")]
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


def _field(value):
    return value if isinstance(value, (str, int)) else repr(value)


class _Forwarder(logging.Handler):
    def emit(self, record):
        try:
            message = self.format(record)
            if _link.current is None:
                return print(message, file=sys.stderr)
            level = next(name for least, name in _LEVELS if record.levelno >= least)
            fields = {key: _field(value) for key, value in vars(record).items() if key not in _STANDARD}
            _link.current.send(method="log", params={"level": level, "message": message, "fields": fields})
        except Exception:
            self.handleError(record)


def _takes_config(kind):
    code = getattr(kind.__init__, "__code__", None)
    return code is not None and "config" in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


class _Host:
    kind = skill = config = loop = None

    def load(self, params):
        _loading.roots[:] = params["roots"]
        _loading.check_syntax(params.get("edited", []))
        self.kind = _loading.load_class(params["file"], params.get("class"))
        if "config" in params:
            self._configure(params["config"])
        return {"files": _loading.files}

    def _configure(self, config):
        if self.skill is not None and config == self.config:
            return
        self.skill, self.config = None, copy.deepcopy(config)
        _link.config = config
        self.skill = self.kind(config=config) if _takes_config(self.kind) else self.kind()

    def execute(self, params):
        _link.queued_run = params["_meta"].get("queued_run")
        self._configure(params["config"])
        try:
            result = self.skill.execute(**params["input"])
        except TypeError as error:
            # With no frame below this one, it was the call itself that failed.
            if error.__traceback__.tb_next is not None:
                raise
            raise InvalidInputError(error, hint="Correct the input, or the parameters of `execute`.") from None
        return self._wait(result) if isinstance(result, types.CoroutineType) else result

    def _wait(self, coroutine):
        """One loop for all calls, since clients that a skill keeps are tied to theirs."""
        if self.loop is None:
            import asyncio

            self.loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self.loop)
        return self.loop.run_until_complete(coroutine)


def serve():
    link = _link.current = _link.Link()
    logging.root.addHandler(_Forwarder())
    logging.root.setLevel(logging.INFO)
    logger.setLevel(logging.DEBUG)
    host = _Host()
    while True:
        request = link.next_request()
        try:
            result = getattr(host, request["method"])(request["params"])
            try:
                link.send(id=request["id"], result=result)
            except (TypeError, ValueError, RecursionError) as error:
                raise SkillError(f"its result is not JSON: {error}", hint="Return plain data.") from None
        except BaseException as error:
            link.send(id=request["id"], error=error_member(error))
