"""Keeps pytest's own modules loaded between git fable's experiments.

Each request is a line of JSON from a socket. A copy of this process then goes on to start pytest as usual, so nothing of
the project is ever loaded here. The end of the copy's output is marked, and a line of JSON answers the request.
"""

import gc
import importlib
import json
import os
import socket
import sys

from git_fable_imports import WORKSPACE, counterpart, is_inside


def load_pytest():
    import pytest  # noqa: F401
    from _pytest.config import default_plugins

    for name in default_plugins:
        importlib.import_module("_pytest." + name)


def has_project_code():
    """Whether a module that is loaded is the project's, or has the name of one that a run could find there."""
    for name, module in list(sys.modules.items()):
        path = getattr(module, "__file__", None) or os.sep
        if counterpart(path) or (is_inside(WORKSPACE, path) and "site-packages" not in path.split(os.sep)):
            return True
        if "." not in name and any(os.path.exists(at + name + end) for at in ("", "src/") for end in (".py", "/__init__.py")):
            return True
    return False


def serve(address):
    """It returns only in a copy, whose arguments are then those of one request."""
    load_pytest()
    gc.freeze()
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(address)
    with connection, connection.makefile("rb") as requests:
        for line in requests:
            request = json.loads(line)
            if has_project_code():
                break
            child = os.fork()
            if child == 0:
                sys.argv[1:] = request["args"]
                importlib.invalidate_caches()
                return
            status = os.waitpid(child, 0)[1]
            if not os.WIFEXITED(status):
                break
            for descriptor in (1, 2):
                os.write(descriptor, request["mark"].encode())
            connection.sendall(json.dumps({"exitCode": os.WEXITSTATUS(status)}).encode() + b"\n")
    os._exit(1)
