"""Makes the calls of a request, and writes what each gives.

That happens in a copy of the runner's process, which Linux is told to end at any write, connection or new process.
"""

import ast
import asyncio
import builtins
import collections
import ctypes
import hashlib
import inspect
import io
import json
import os
import re
import resource
import runpy
import signal
import sys
import time
import warnings

FOLDER = os.path.dirname(__file__)
CALL_SECONDS, STUCK_SECONDS, FUNCTION_SECONDS, MOST_SLOW = 0.3, 2, 3, 3
MORE_BYTES = 2**28
ASKED_FOR_FOLDER = -1
SLOW = {"end": "slow"}
ADDRESS = re.compile(r"0x[0-9a-f]{6,}", re.IGNORECASE)
result = runpy.run_path(FOLDER + "/values.py")["result"]
write, dumps, clock = os.write, json.dumps, time.process_time


class TooSlow(BaseException):
    pass


def read(name):
    with open(FOLDER + "/" + name, encoding="utf-8") as file:
        return json.load(file)


def names_of(source, names):
    """What the test file defines. The base may lack something that it imports, so each name is tried by itself."""
    for node in ast.parse(source).body:
        is_import = isinstance(node, (ast.Import, ast.ImportFrom))
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name.lower().startswith("test"):
            continue
        for alias in list(node.names) if is_import else [None]:
            if alias:
                node.names = [alias]
            try:
                exec(compile(ast.Module([node], []), names["__file__"], "exec"), names)
            except BaseException:
                pass
    return names


def deny_effects(descriptors):
    settings = read("filter.json")
    allowing = [fd if word is None else word for fd in descriptors for word in settings["allowing"]]
    numbers = settings["start"] + allowing + settings["end"]
    words = (ctypes.c_uint32 * len(numbers))(*numbers)
    program = (ctypes.c_uint64 * 2)(len(numbers) // 2, ctypes.addressof(words))
    libc, long = ctypes.CDLL(None), ctypes.c_long
    no_core_dump, no_new_privileges, set_filter = 4, 38, 1
    with open("/proc/self/status") as status:
        most_bytes = 1024 * int(re.search(r"VmData:\s*(\d+)", status.read())[1]) + MORE_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    libc.prctl(no_core_dump, *map(long, (0, 0, 0, 0)))
    return (
        libc.prctl(no_new_privileges, *map(long, (1, 0, 0, 0))) == 0
        and libc.syscall(*map(long, (settings["seccomp"], set_filter, 0)), program) == 0
    )


def thrown(error):
    if isinstance(error, (TooSlow, RecursionError, MemoryError, asyncio.TimeoutError)):
        return SLOW
    if type(error) is NameError:
        return {"end": "invalid"}
    known = next(kind for kind in type(error).__mro__ if getattr(builtins, kind.__name__, None) is kind)
    return {"end": "threw", "value": ["shown", ("%s: %s" % (type(error).__name__, error))[:300]], "error": known.__name__}


def steady(value):
    return ADDRESS.sub("", dumps(value))


def once(code, names, loop):
    is_async = False
    # The second limit ends the process. It is for a loop that Python cannot interrupt.
    signal.setitimer(signal.ITIMER_PROF, STUCK_SECONDS)
    try:
        signal.setitimer(signal.ITIMER_REAL, STUCK_SECONDS)
        signal.setitimer(signal.ITIMER_VIRTUAL, CALL_SECONDS)
        try:
            value = eval(code, names)
            is_async = inspect.iscoroutine(value)
            outcome = {"end": "returned", "value": result(loop.run_until_complete(value) if is_async else value)}
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.setitimer(signal.ITIMER_REAL, 0)
    except BaseException as error:
        outcome = thrown(error)
    return dict(outcome, isAsync=True) if is_async else outcome


def make_calls(calls, names, loop, reply):
    hits, seen, spent, slow = set(), [], collections.Counter(), collections.Counter()
    sys.fable_hit = hits.add
    here = os.getcwd()
    os.getcwd = lambda: hits.add(ASKED_FOR_FOLDER) or here
    names["fableSee"] = lambda value: seen.append(value) or value
    for entry, text, times in calls:
        hits.clear()
        outcomes, state, started = [], "", clock()
        try:
            code = compile(text, "<call>", "eval")
        except (SyntaxError, ValueError):
            outcomes = [{"end": "invalid"}] * times
        if spent[entry] > FUNCTION_SECONDS or slow[entry] >= MOST_SLOW:
            outcomes = [{"end": "skipped"}] * times
        while len(outcomes) < times and not (outcomes and outcomes[-1]["end"] == "slow"):
            seen.clear()
            sys.stdout = sys.stderr = printed = io.StringIO()
            outcomes.append(once(code, names, loop))
            try:
                state = steady(result([seen, printed.getvalue()], True))
            except Exception:
                state = ""
        is_slow = outcomes[-1]["end"] == "slow"
        slow[entry] += is_slow and clock() - started > CALL_SECONDS / 2
        spent[entry] += clock() - started
        outcome = outcomes[-1] if is_slow or len(outcomes) == 1 or len({steady(each) for each in outcomes}) == 1 else {"end": "unsteady"}
        # A test of it would pass only in this folder.
        if ASKED_FOR_FOLDER in hits:
            hits.remove(ASKED_FOR_FOLDER)
            outcome = {"end": "invalid"}
        digest = hashlib.sha256(state.encode()).hexdigest()[:8]
        write(reply, ("%s\t%s\t%s\n" % (",".join(map(str, sorted(hits))), digest, dumps(outcome))).encode())


def interrupt(*_):
    raise TooSlow()


def replay(source, module):
    names, calls = names_of(source, dict(module)), read("request")
    child = os.fork()
    if child:
        os.waitpid(child, 0)
        return
    try:
        sys.dont_write_bytecode = True
        sys.stdin = io.StringIO()
        warnings.simplefilter("ignore")
        for number in (signal.SIGVTALRM, signal.SIGALRM):
            signal.signal(number, interrupt)
        before = set(os.listdir("/proc/self/fd"))
        reply = os.open(FOLDER + "/reply", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        loop = asyncio.new_event_loop()
        # The loop wakes itself through a pair of sockets.
        own = [int(fd) for fd in set(os.listdir("/proc/self/fd")) - before if os.path.exists("/proc/self/fd/" + fd)]
        if deny_effects([reply, 1, 2, *own]):
            write(reply, b"start\n")
            make_calls(calls, names, loop, reply)
    finally:
        os._exit(0)
