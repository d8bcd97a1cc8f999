"""Makes Python import from git fable's workspace whatever it would import from the user's checkout.

A load that cannot be redirected is logged, and the run then proves nothing.
"""

import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader

from git_fable_settings import ESCAPE_LOG, NO_BYTECODE, OWN, ROOTS, WORKSPACE

HERE = os.path.dirname(os.path.abspath(__file__))
# The interpreter and its packages may be inside the checkout, and are not the project.
INTERPRETER = [os.path.realpath(os.path.dirname(path)) for path in (os.__file__, sys.executable)]
real_folders = {}
installed_copies = set()
watched = []


def is_inside(folder, path):
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(folder + os.sep))


def real_path(path):
    if os.path.islink(path):
        return os.path.realpath(path)
    folder, name = os.path.split(os.path.abspath(path))
    if folder not in real_folders:
        real_folders[folder] = os.path.realpath(folder)
    return os.path.join(real_folders[folder], name)


def counterpart(path):
    """The workspace's path for a path of the project in a checkout, or None."""
    if not isinstance(path, str):
        return None
    try:
        real = real_path(path)
    except (OSError, ValueError):
        return None
    root = next((root for root in ROOTS if is_inside(root, real)), None)
    if root is None or is_inside(OWN, real):
        return None
    within = real[len(root) :]
    if "site-packages" in within.split(os.sep):
        return None
    if any(is_inside(folder, real) and not is_inside(folder, root) for folder in INTERPRETER):
        return None
    return WORKSPACE + within


def log(kind, what):
    try:
        with open(ESCAPE_LOG, "ab") as file:
            file.write(os.fsencode(kind + "\t" + what + "\n"))
    except OSError:
        pass


def note_load(path):
    if counterpart(path):
        log("checkout", real_path(path))
    elif path in installed_copies:
        log("copy", path)


def moved_spec(spec):
    """The same module in the workspace, or None if the workspace has none."""
    origin = counterpart(spec.origin) if spec.has_location else None
    if origin:
        from importlib.util import spec_from_file_location

        return spec_from_file_location(spec.name, origin) if os.path.exists(origin) else None
    folders = [] if spec.has_location else list(spec.submodule_search_locations or [])
    if any(map(counterpart, folders)):
        moved = dict.fromkeys(counterpart(folder) or folder for folder in folders)
        spec.submodule_search_locations = [folder for folder in moved if folder in folders or os.path.isdir(folder)]
        return spec if spec.submodule_search_locations else None
    return spec


def watch(finder):
    """It is changed in place, because other tools look for Python's own finders in sys.meta_path."""
    find = finder.find_spec

    def find_spec(name, path=None, target=None):
        if finder is PathFinder:
            entries = list(sys.path if path is None else path)
            if any(map(counterpart, entries)):
                # The checkout's entry stays, because it may hold links to files that the workspace has too.
                path = [each for entry in entries for each in (counterpart(entry), entry) if each is not None]
        spec = find(name, path, target)
        return spec and moved_spec(spec)

    as_method = classmethod(lambda _, *args, **options: find_spec(*args, **options))
    finder.find_spec = as_method if isinstance(finder, type) else find_spec


def installs_from_checkout():
    """The .dist-info folder of each package that was installed from a checkout, and whether it is editable."""
    for entry in sys.path:
        names = os.listdir(entry) if entry.endswith("-packages") and os.access(entry, os.R_OK) else []
        for info in (os.path.join(entry, name) for name in names if name.endswith(".dist-info")):
            try:
                with open(os.path.join(info, "direct_url.json"), encoding="utf-8") as file:
                    text = file.read()
            except (OSError, ValueError):
                continue
            if '"dir_info"' not in text:
                continue
            # This runs at every start, and the json and urllib modules are slow to import.
            first, *escaped = text.partition('"file://')[2].partition('"')[0].split("%")
            path = os.fsencode(first) + b"".join(bytes.fromhex(part[:2]) + os.fsencode(part[2:]) for part in escaped)
            if path and counterpart(os.fsdecode(path[1:] if os.name == "nt" else path)):
                yield info, '"editable":true' in text.replace(" ", "")


def leads_back():
    """Whether this Python would use a checkout, if it were left alone."""
    return any(map(counterpart, sys.path)) or any(installs_from_checkout())


def files_of(info):
    try:
        with open(os.path.join(info, "RECORD"), encoding="utf-8") as file:
            return [os.path.normpath(os.path.join(info, "..", row.split(",")[0])) for row in file]
    except OSError:
        return []


def isolating_flag(words):
    """The option, if there is one, that makes Python ignore PYTHONPATH."""
    for before, word in zip(["", *words], words):
        if before in ("-W", "-X") or word[:2] in ("-W", "-X", "--"):
            continue
        if not word.startswith("-"):
            return None
        letters = word.partition("c")[0].partition("m")[0]
        if "I" in letters or "E" in letters:
            return word
        if letters != word:
            return None
    return None


def follow_children():
    """A child that is given an environment of its own must be redirected too."""
    import subprocess

    start = subprocess.Popen.__init__

    def init(self, args, *more, **options):
        env = os.environ if options.get("env") is None else options["env"]
        search_path = env.get("PYTHONPATH")
        if len(more) < 10 and HERE not in str(search_path):
            options["env"] = {**env, "PYTHONPATH": os.pathsep.join(filter(None, [HERE, search_path]))}
        words = [str(word) for word in args] if isinstance(args, (list, tuple)) else []
        flag = isolating_flag(words[1:]) if words[:1] == [sys.executable] else None
        if flag and not is_inside(OWN, sys.prefix):
            log("unwatched", words[0] + " " + flag)
        start(self, args, *more, **options)

    subprocess.Popen.__init__ = init


def redirect():
    is_first = not watched
    for finder in sys.meta_path:
        is_builtin = getattr(finder, "__module__", None) == "_frozen_importlib"
        if finder not in watched and hasattr(finder, "find_spec") and not is_builtin:
            watched.append(finder)
            watch(finder)
    if not is_first:
        return

    # Only a Python that is not watched has to leave its bytecode where git fable looks.
    if is_inside(OWN, getattr(sys, "pycache_prefix", None) or ""):
        sys.pycache_prefix = None
    sys.dont_write_bytecode = sys.dont_write_bytecode or NO_BYTECODE == "yes"

    get_data = SourceFileLoader.get_data

    def watched_get_data(self, path):
        note_load(self.path)
        return get_data(self, path)

    SourceFileLoader.get_data = watched_get_data
    installs = list(installs_from_checkout())
    installed_copies.update(path for info, is_editable in installs if not is_editable for path in files_of(info))
    if installs or any(map(counterpart, sys.path)):
        follow_children()
    script = getattr(sys, "argv", [""])[0]
    if os.path.isfile(script):
        note_load(script)
