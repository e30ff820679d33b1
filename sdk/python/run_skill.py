"""The program that Loadout starts for a Python skill. Any Python can read this file, and so say that it is too old."""

import json
import sys

if sys.version_info < (3, 9):
    message = "it needs Python 3.9 or later, and %s is %d.%d" % ((sys.executable,) + sys.version_info[:2])
    error = {"type": "MissingDependencyError", "message": message, "hint": "Name a newer one with `python:`."}
    request = json.loads(sys.stdin.readline())
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32000, "message": message, "data": error}}))
else:
    from loadout._host import serve

    # A child of `multiprocessing` imports this file too.
    if __name__ == "__main__":
        serve()
