"""An exception, as Loadout is told of it."""

import traceback

from ._link import encode
from ._loading import is_own
from .errors import LoadoutError

_MOST_CAUSES = 10


def _frames(error):
    return list(traceback.walk_tb(error.__traceback__))


def _place(error):
    if isinstance(error, SyntaxError) and is_own(error.filename or ""):
        return {"path": error.filename, "line": error.lineno}
    for frame, line in reversed(_frames(error)):
        if is_own(frame.f_code.co_filename):
            return {"path": frame.f_code.co_filename, "line": line}
    return {}


def _cause(error):
    return error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _chain(error):
    chain = []
    while error is not None and len(chain) <= _MOST_CAUSES:
        chain.append(error)
        error = _cause(error)
    return chain


def _signs(error):
    """What the system refused, as far as the message leaves it out. Loadout compares it with the permissions."""
    if isinstance(error, ImportError):
        return {"module": error.name or ""} if isinstance(error, ModuleNotFoundError) else {}
    if type(error).__name__ == "CalledProcessError":
        said = error.stderr.decode(errors="replace") if isinstance(error.stderr, bytes) else error.stderr
        return {"child": (said or "")[-2000:]}
    if not isinstance(error, OSError):
        return {}
    signs = {"file": error.filename} if isinstance(error.filename, str) else {}
    for frame, _ in _frames(error):
        names, where = frame.f_locals, frame.f_globals.get("__name__")
        if where == "subprocess" and "file" in signs:
            return {"program": signs["file"]}
        if where == "socket" and frame.f_code.co_name == "__init__":
            signs["socket"] = True
        if isinstance(names.get("host"), str) and isinstance(names.get("port"), int):
            signs["address"] = f"{names['host']}:{names['port']}"
    return signs


def _described(error):
    name = type(error).__name__
    if not isinstance(error, LoadoutError):
        text = error.msg if isinstance(error, SyntaxError) else str(error)
        message = f"{name}: {text}" if text else name
        return {"type": "SkillError", "message": message, "data": {"exception": name}, **_place(error)}
    # A subclass with an `__init__` of its own may have set none of these.
    details = {key: getattr(error, key, None) for key in ("transient", "data", "hint", "path", "line")}
    details = {key: value for key, value in details.items() if value}
    try:
        encode(details)
    except (TypeError, ValueError):
        details.pop("data", None)
    return {"type": error.type, "message": str(error) or name, **({} if "path" in details else _place(error)), **details}


def error_member(error):
    """The `error` of a JSON-RPC answer."""
    chain = _chain(error)
    data, signs = None, {}
    for link in reversed(chain):
        data = {**_described(link), **({"cause": data} if data else {})}
        signs.update(_signs(link))
    if not isinstance(error, LoadoutError):
        data["signs"] = signs
    return {"code": -32000, "message": data["message"], "data": data}
