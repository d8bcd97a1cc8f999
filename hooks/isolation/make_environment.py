"""Makes a virtual environment that sees all the packages of the Python that runs this, and changes none of them.

Usage: make_environment.py FOLDER always|if-needed. It prints what it made as JSON, or null.
"""

import json
import os
import shlex
import shutil
import site
import sys
import sysconfig
import venv

import git_fable_imports

HERE = sys.path.pop(0)


def write(path, text):
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def is_run_by_this_python(path):
    try:
        with open(path, "rb") as file:
            rows = os.fsdecode(file.read(1000)).split("\n")
    except OSError:
        return False
    if not rows[0].startswith("#!"):
        return False
    # Where the interpreter's path is long, pip starts it through the shell.
    if len(rows) > 1 and rows[1].startswith("'" * 3 + "exec'"):
        return "python" in rows[1]
    return os.path.realpath(rows[0][2:].strip().split(" ")[0]) == os.path.realpath(sys.executable)


def mirror_scripts(source, target, python):
    """pip, pytest and the project's own commands must run in the new environment."""
    quotes = "'" * 3
    for name in os.listdir(source) if os.path.isdir(source) else []:
        script, mirror = os.path.join(source, name), os.path.join(target, name)
        if not os.path.lexists(mirror) and os.path.isfile(script) and is_run_by_this_python(script):
            start = f"#!/bin/sh\n{quotes}exec' {shlex.quote(python)} \"$0\" \"$@\"\n' {quotes}\n"
            write(mirror, f"{start}import runpy\nrunpy.run_path({script!a}, run_name='__main__')\n")
            os.chmod(mirror, 0o755)


def make(folder):
    packages = [entry for entry in sys.path if entry in [*site.getsitepackages(), site.getusersitepackages()]]
    identity = ascii([sys.executable, sys.version, packages])
    stamp = os.path.join(folder, "made-from")
    if not os.path.exists(stamp) or open(stamp, encoding="utf-8").read() != identity:
        shutil.rmtree(folder, ignore_errors=True)
        venv.create(folder, system_site_packages=bool(site.ENABLE_USER_SITE), symlinks=os.name != "nt")
        write(stamp, identity)

    is_windows = os.name == "nt"
    programs = os.path.join(folder, "Scripts" if is_windows else "bin")
    library = "Lib" if is_windows else os.path.join("lib", *os.listdir(os.path.join(folder, "lib"))[:1])
    own_packages = os.path.join(folder, library, "site-packages")
    # Python reads this file last, so what is installed here comes before the user's packages.
    steps = [f"site.addsitedir({entry!a})" for entry in packages]
    steps += [f"sys.path.append({HERE!a})", "import git_fable_imports", "sys.path.pop()", "git_fable_imports.redirect()"]
    write(os.path.join(own_packages, "zzz_git_fable.pth"), "; ".join(["import site, sys", *steps]) + "\n")

    scripts = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)]
    if site.ENABLE_USER_SITE:
        scripts.insert(0, os.path.join(site.getuserbase(), "bin"))
    for source in [] if is_windows else dict.fromkeys(scripts):
        mirror_scripts(source, programs, os.path.join(programs, "python"))
    return {"programs": programs, "packages": own_packages, "mirrored": scripts}


if __name__ == "__main__":
    is_needed = sys.argv[2] == "always" or git_fable_imports.leads_back()
    print(json.dumps(make(sys.argv[1]) if is_needed else None))
