"""The installed commands. This file imports little, so that Ctrl-C is quiet from the start."""

import gc
import importlib
import os
import signal
import sys
from functools import partial


def _launch(tool: str) -> int:
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # The caller closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    # There is nothing to tidy up yet, and NumPy turns an interrupted import into other errors.
    if is_default := signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()  # What is imported lasts until the end, so no collection need ever walk it.
    module = importlib.import_module(f".{tool}", __package__)
    gc.freeze()
    gc.enable()
    if is_default:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    status = module.main()
    gc.freeze()  # Or Python would take seconds to free a large program on its way out.
    return status


graph, opt, reduce, run = (partial(_launch, tool) for tool in ("graph", "opt", "reduce", "run"))
