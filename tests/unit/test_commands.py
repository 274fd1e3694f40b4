"""How the commands behave in a shell: help, typos, colour, pipes, signals and timeouts."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from pages import ROOT
from programs import ENGINES

import xhlo
from xhlo.compiler.progress import activity, showing_progress

TOOLS = {"opt": [], "run": ["--random-inputs"], "reduce": ["--test", "false"], "graph": []}
MATMUL = str(ROOT / "examples/matmul.mlir")
ENDLESS = """
func.func @main() -> tensor<i32> {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %r = stablehlo.while(%i = %two) : tensor<i32> cond {
    %go = stablehlo.compare NE, %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %next = stablehlo.add %i, %two : tensor<i32>
    stablehlo.return %next : tensor<i32>
  }
  return %r : tensor<i32>
}"""
# Each calls `action` at a known moment, so that no test depends on the machine's speed.
WHILE_IMPORTING = "sys.addaudithook(lambda e, a: e == 'import' and a[0] == 'numpy' and action())"
WHILE_RUNNING = """
from xhlo import Program
def run(self, run=Program.run):
    action()
    return run(self)
Program.run = run"""

every_tool = pytest.mark.parametrize("tool", TOOLS)
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "endless.mlir").write_text(ENDLESS)


def launch(tool, *arguments, prelude="", **streams):
    """Runs a command as its installed script does, and gives its status and errors."""
    script = f"""import os, signal, sys, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
{prelude}
from xhlo.tools import launch
sys.exit(launch.{tool}())"""
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120, **streams)
    return done.returncode, done.stderr


@every_tool
def test_help_is_grouped_and_has_examples(call, tool):
    status, out, _ = call(tool, "--help")
    headings = [line for line in out.splitlines() if line.endswith(":") and line[0] != " "]
    assert status == 0 and len(headings) >= 5
    assert f"examples:\n  xhlo-{tool} " in out
    assert call(tool, "--version") == (0, f"xhlo-{tool} (xhlo {xhlo.__version__})\n", "")


@pytest.mark.parametrize(
    ("tool", "flags", "status", "message"),
    [
        *((tool, ["--fastmath"], 2, "did you mean '--fast-math'?") for tool in TOOLS),
        ("opt", ["--canonicalise"], 2, "did you mean '--canonicalize'?"),
        ("opt", ["-p", "xla-legalise-tf"], 2, "did you mean 'xla-legalize-tf'?"),
        ("opt", ["-p", "cse{deep=1}"], 2, "has no option 'deep'"),
        ("opt", ["-p", "builtin.module(cse"], 2, "lacks a closing ')'"),
        ("run", ["--engine", "vectr"], 2, "did you mean 'vector'?"),
        ("run", [], 2, "takes 2 arguments, but got 0"),
        ("run", ["--random-inputs", "--input", "1"], 2, "not allowed with"),
        ("reduce", ["--tset", "false"], 2, "did you mean '--test'?"),
        ("opt", ["--apply-rules=names=merge_transpose"], 2, "did you mean 'merge_transposes'?"),
        ("opt", ["--loop-tile=size=2"], 2, "did you mean 'sizes'?"),
        ("run", ["--entry", "mian"], 1, "did you mean 'main'?"),
        ("graph", ["--entry", "mian"], 1, "did you mean 'main'?"),
        ("run", ["extra.mlir"], 2, "unknown argument 'extra.mlir'"),
        ("run", ["--timeout", "-1"], 2, "not a positive number of seconds"),
        ("reduce", ["--test", "false", "--timeout", "nan"], 2, "not a positive number of seconds"),
        ("opt", ["-p", "cse", "-p", "dce"], 2, "give it once, with commas between the passes"),
        ("run", ["--random-inputs", "--fast-math"], 2, "--fast-math needs --compare"),
        ("run", ["--input", "{1}", "1"], 1, "cannot read '{1}' as tensor<3x2xf32>"),
    ],
)
def test_a_mistake_is_named(call, tool, flags, status, message):
    actual, _, err = call(tool, MATMUL, *flags)
    assert actual == status and message in err


@every_tool
def test_files_that_cannot_be_read_or_written(call, tool):
    os.mkdir("folder.dot")
    for name in "missing/a.dot", "folder.dot":
        for arguments, verb in ([name], "read"), ([MATMUL, "-o", name], "write"):
            status, _, err = call(tool, *arguments, *TOOLS[tool])
            assert status == 1 and err.startswith(f"error: cannot {verb} {name}: ")


@every_tool
def test_every_command_can_keep_an_unknown_dialect(call, tool, tmp_path):
    unused = 'func.func private @unused() {\n"my.op"() : () -> ()\nreturn\n}'
    (tmp_path / "in.mlir").write_text(unused + "func.func @main() { return }")
    assert "--allow-unregistered-dialect" in call(tool, "in.mlir", *TOOLS[tool])[2]
    assert call(tool, "in.mlir", "--allow-unregistered-dialect", *TOOLS[tool])[0] == 0


def test_a_file_after_two_dashes_is_no_flag(call, tmp_path):
    (tmp_path / "-cse").write_text("module {}")
    assert call("opt", "--dce", "--", "-cse") == (0, "module {\n}\n", "")


def test_waiting_for_a_terminal_is_announced(call, monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True, buffer=io.BytesIO()))
    assert "reading a program from stdin" in call("opt")[2]


def test_a_file_of_comments_is_an_empty_module(call, tmp_path):
    (tmp_path / "empty.mlir").write_text("// Nothing yet.")
    assert call("opt", "empty.mlir") == (0, "module {\n}\n", "")
    for tool in "run", "graph":
        status, _, err = call(tool, "empty.mlir")
        assert status == 1 and "defines no function" in err


@pytest.mark.parametrize(
    ("is_terminal", "no_color", "is_coloured"), [(1, "", True), (1, "1", False), (0, "", False)]
)
def test_colour_is_only_for_terminals(call, monkeypatch, is_terminal, no_color, is_coloured):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\033[1;31merror:" in call("opt", "missing.mlir")[2]) == is_coloured


@on_posix
@pytest.mark.parametrize("arguments", [["opt", "--version"], ["run", MATMUL, "--random-inputs"]])
def test_a_closed_pipe_ends_quietly(arguments, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert launch(*arguments, stdout=pipe) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_reported():
    with open("/dev/full", "wb") as full:
        status, err = launch("opt", MATMUL, stdout=full)
    assert (status, err) == (1, "error: cannot write the output: No space left on device\n")


@on_posix
def test_ctrl_c_is_quiet_while_starting():
    prelude = f"action = lambda: os.kill(os.getpid(), signal.SIGINT)\n{WHILE_IMPORTING}"
    assert launch("opt", MATMUL, prelude=prelude) == (-signal.SIGINT, "")


@on_posix
def test_ctrl_c_is_quiet_in_compiled_code():
    timer = "threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])"
    prelude = f"action = {timer}.start\n{WHILE_RUNNING}"
    assert launch("run", "endless.mlir", "--engine", "native", prelude=prelude) == (130, "")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_timeout_ends_an_endless_loop(engine):
    prelude = f"""held = []
threading.Timer.start = lambda timer: held.append(timer)
action = lambda: threading.Thread.start(held[0])
{WHILE_RUNNING}"""
    status, err = launch(
        "run", "endless.mlir", "--engine", engine, "--timeout", "0.2", prelude=prelude
    )
    assert (status, err) == (1, "error: the run did not finish within --timeout 0.2 seconds\n")


def test_folding_and_the_checker_give_up_on_an_endless_loop(call):
    status, out, err = call(
        "opt", "endless.mlir", "--canonicalize", "--xhlo-to-loops", "--check-rewrites"
    )
    assert status == 0 and "loop.while" in out and "step budget" in err


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_shows_on_a_terminal_and_is_erased(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    terminal, pipe = Terminal(), io.StringIO()
    with showing_progress(terminal, 0), showing_progress(pipe, 0), activity("sorting"):
        for _ in range(500):
            time.sleep(0 if terminal.getvalue() else 0.02)
    assert "s] sorting" in terminal.getvalue()
    assert terminal.getvalue().endswith("\033[K\r")
    assert not pipe.getvalue()


def test_a_profile_names_each_nest_and_its_trace_is_json(call):
    flags = "--random-inputs", "--engine", "vector", "--profile-trace", "trace.json"
    status, _, err = call("run", MATMUL, *flags)
    assert status == 0
    assert "GFLOP/s" in err and f"nest 2x4 reduce 3  vector  {MATMUL}:5:8" in err
    with open("trace.json") as file:
        (event,) = json.load(file)["traceEvents"]
    assert (event["ph"], event["args"]) == ("X", {"source": f"{MATMUL}:5:8"})
