"""The passes, one to a file: `xla_legalize_tf.py` is `--xla-legalize-tf`.

A file's docstring is the pass's help. Its `run(module, session, *, option=default)` changes the
module in place, and the annotations of its keyword arguments say how to read the options.

`--check-rewrites` holds a pass to keeping what each public function computes. A pass that is meant
to change that says so, as in `CHANGES_MEANING = "replaces a function by its gradient"`.
"""

import importlib
from types import ModuleType


def module_for(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}")


def reason_to_change_meaning(name: str) -> str | None:
    return getattr(module_for(name), "CHANGES_MEANING", None)
