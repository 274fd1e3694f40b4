"""Errors cross from one process to another, and a forked child can carry on."""

import os
import pickle
import subprocess
import sys

import pytest
from own_rules import apply

import xhlo
from xhlo.dialects import mhlo

FAULTS = {
    "Miscompile": lambda op, b: op.lhs,
    "DoesNotSettle": lambda op, b: b.add(op.rhs, op.lhs),
    "RuleFailed": lambda op, b: 1 / 0,
}


@pytest.mark.parametrize("kind", FAULTS)
def test_an_error_pickles_whole(kind):
    with pytest.raises(xhlo.Error) as caught:
        apply(xhlo.rule(mhlo.AddOp, name="mine")(FAULTS[kind]), check=True)
    error, copy = caught.value, pickle.loads(pickle.dumps(caught.value))
    assert (type(copy).__name__, copy.culprit, str(copy.position)) == (kind, "mine", "in.mlir:2:8")
    assert (copy.args, copy.notes, str(copy)) == (error.args, error.notes, str(error))
    assert "stablehlo.add %a, %b" in str(copy)


FORKS = """
import os, signal, threading, time
import numpy as np
import xhlo

def double(n):
    t = f"tensor<{n}xf32>"
    text = f"func.func @main(%a: {t}) -> {t} {{ %0 = mhlo.add %a, %a : {t} return %0 : {t} }}"
    assert xhlo.compile(xhlo.parse(text), engine="native")(np.ones(n, "f")).sum() == 2 * n

def keep_compiling():
    n = 1 << 20  # Enough for a run on several threads.
    while len(statuses) < 4:
        double(n := n + 1)

statuses = []
(thread := threading.Thread(target=keep_compiling)).start()
while len(statuses) < 4:  # The first forks come while that thread is importing.
    time.sleep(0.05)
    if (child := os.fork()) == 0:
        signal.alarm(60)
        double(1 << 20)
        os._exit(0)
    statuses.append(os.waitpid(child, 0)[1])
thread.join()
print(statuses)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the system cannot fork")
def test_a_child_forked_while_another_thread_compiles_can_compile():
    settings = {**os.environ, "XHLO_CACHE_DIR": "", "XHLO_NUM_THREADS": "2"}
    done = subprocess.run(
        [sys.executable, "-c", FORKS], env=settings, capture_output=True, text=True, check=True
    )
    assert done.stdout == "[0, 0, 0, 0]\n"
