"""Writes down each call of a test file that gets to a probe."""

import collections
import json
import os
import runpy
import sys

FOLDER = os.path.dirname(__file__)
MOST_TRIED, MOST_WRITTEN, MOST_MADE = 2000, 150, 100000
argument = runpy.run_path(FOLDER + "/values.py")["argument"]
reply = os.open(FOLDER + "/reply", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
write, dumps = os.write, json.dumps
# By an object's id: the object, so that no other gets that id, and the call that gave it.
made = {}
tried, written = collections.Counter(), collections.Counter()
# The latest call: its site, its line and its probes. What a generator or a coroutine goes on to execute counts for it too.
current = []


def hit(number):
    if current and number not in current[2]:
        written[current[0]] += not current[2]
        current[2].add(number)
        write(reply, ("%d\t%s\n" % (number, current[1])).encode())


sys.fable_hit = hit


def call_of(name, sources, function, args, named):
    receiver = made.get(id(getattr(function, "__self__", None)), (None, None))[1]
    if not receiver and not name:
        return None
    items = []
    for at, value in enumerate([*args, *named.values()]):
        try:
            items.append(argument(value, made))
        except Exception:
            if at >= len(sources) or not sources[at]:
                return None
            items.append(["code", sources[at]])
    keys = [["string", key] for key in [""] * len(args) + list(named)]
    return ["method", function.__name__, [receiver, *items], [["string", ""], *keys]] if receiver else ["call", name, items, keys]


def name_of(function, names):
    """What the test file calls a function that a table or a helper has passed: one of its names, or a member of one."""
    own = getattr(function, "__name__", "")
    for name, value in list(names.items()):
        if value is function and getattr(value, "__module__", None) != names["__name__"]:
            return name
        if isinstance(value, type(sys)) and name.isidentifier() and vars(value).get(own) is function:
            return name + "." + own
    return ""


def called(site, function):
    names = sys._getframe(1).f_globals

    def recorded(*args, **named):
        path, name, sources = json.loads(site.to_bytes((site.bit_length() + 7) // 8, "big"))
        name = name_of(function, names) if name is None else name
        tried[site] += 1
        call = call_of(name, sources, function, args, named) if written[site] < MOST_WRITTEN else None
        if call or name:
            current[:] = [site, dumps([path, call]), set()] if call else []
        value = function(*args, **named)
        if call and type(value).__module__ != "builtins" or call and hasattr(value, "__next__"):
            if len(made) < MOST_MADE:
                made.setdefault(id(value), (value, call))
        return value

    return recorded if tried[site] < MOST_TRIED else function
