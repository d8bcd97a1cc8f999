"""Python imports this at its start, through PYTHONPATH. It gives way to the sitecustomize that it hides."""

import os
import sys

if sys.version_info >= (3, 7):
    import git_fable_imports

    git_fable_imports.redirect()

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]
_this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _this
