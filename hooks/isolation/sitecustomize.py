"""Python imports this at its start, through PYTHONPATH. It gives way to the sitecustomize that it hides."""

import os
import sys

if sys.version_info >= (3, 7):
    import git_fable_imports

    git_fable_imports.redirect()

_resident = getattr(sys, "argv", [])[1:]
if len(_resident) == 1 and _resident[0].startswith("--git-fable-resident="):
    import git_fable_resident
else:
    _resident = None

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]
_this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _this

if _resident:
    git_fable_resident.serve(_resident[0].partition("=")[2])
