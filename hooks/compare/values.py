"""Gives values the form of src/core/toolchains/syntax/values.ts."""

import builtins
import itertools
import json
import math

MOST_VALUES, MOST_DEPTH, LONGEST_TEXT, ITERATED = 3000, 8, 20000, 50
CONTAINERS = ((list, "list"), (tuple, "tuple"), (set, "set"), (frozenset, "set"))


def primitive(value):
    if value is None:
        return ["null"]
    kind = type(value)
    if kind is bool:
        return ["boolean", "true" if value else "false"]
    if kind is int:
        return ["integer", str(value)] if value.bit_length() < 4000 else None
    if kind is float:
        return ["float", repr(value) if math.isfinite(value) else json.dumps(value)]
    if kind in (str, bytes) and len(value) <= LONGEST_TEXT:
        return ["string", value] if kind is str else ["bytes", value.decode("latin-1")]
    return None


def argument(whole, made):
    """An argument, from which the same can be made again. It raises for any other. `made` has the calls that gave objects."""
    count = itertools.count()

    def of(value, depth):
        if next(count) > MOST_VALUES / 10 or depth > MOST_DEPTH:
            raise ValueError("It is too large")
        known = primitive(value) or made.get(id(value), (None, None))[1]
        if known:
            return known
        kind = type(value)
        if kind in (list, tuple, set):
            items = [of(item, depth + 1) for item in value]
            return [kind.__name__, "", sorted(items, key=json.dumps) if kind is set else items]
        if kind is dict:
            return ["object", "", [of(item, depth + 1) for item in value.values()], [of(key, depth + 1) for key in value]]
        if kind is range:
            return ["call", "range", [primitive(each) for each in (value.start, value.stop, value.step)[: 2 + (value.step != 1)]]]
        if kind.__name__ in ("list_iterator", "tuple_iterator", "str_iterator", "str_ascii_iterator", "range_iterator"):
            _, (items,), *done = value.__reduce__()
            return ["iterator", "", of(list(items[done[0] or 0 if done else 0 :][:MOST_VALUES]), depth)[2]]
        if kind.__module__ in ("datetime", "decimal", "fractions"):
            module = kind.__module__
            return ["code", "__import__('%s').%s" % (module, repr(value).replace(module + ".", "", 1))]
        if callable(value) and getattr(builtins, getattr(value, "__name__", ""), None) is value:
            return ["code", value.__name__]
        raise ValueError("It cannot be made again")

    return of(whole, 0)


def result(whole, is_whole=False):
    """A result. With `is_whole` it has private fields too, and uses up no iterator."""
    count = itertools.count()

    def of(value, depth):
        if next(count) > MOST_VALUES or depth > MOST_DEPTH:
            return ["opaque", "…"]
        known = primitive(value)
        if known:
            return known

        def keyed(kind, name, pairs):
            pairs = sorted(([of(key, depth + 1), of(item, depth + 1)] for key, item in pairs), key=lambda pair: json.dumps(pair[0]))
            return [kind, name, [item for _, item in pairs], [key for key, _ in pairs]]

        if isinstance(value, (list, tuple, set, frozenset, dict, str, bytes)) and len(value) > MOST_VALUES:
            return ["opaque", "…"]
        if isinstance(value, str):
            return ["string", str.__str__(value)]
        if isinstance(value, dict):
            return keyed("object", "", value.items())
        for kind, name in CONTAINERS:
            if isinstance(value, kind):
                items = [of(item, depth + 1) for item in value]
                return [name, "", sorted(items, key=json.dumps) if name == "set" else items]
        kind = type(value)
        if hasattr(kind, "__next__") and not is_whole:
            return ["iterator", "", [of(item, depth + 1) for item in itertools.islice(value, ITERATED)]]
        if callable(value) and hasattr(value, "__qualname__"):
            return ["opaque", "function"]
        names = [*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ())]
        fields = [(name, getattr(value, name, None)) for name in names if is_whole or not name.startswith("_")]
        if fields and not isinstance(value, (int, float)):
            return keyed("instance", kind.__name__, fields)
        shown = repr(value)
        return ["opaque", kind.__name__] if " at 0x" in shown else ["shown", shown[:LONGEST_TEXT]]

    return of(whole, 0)
