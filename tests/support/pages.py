"""Runs a Markdown page from top to bottom in an empty folder, so that the docs stay true.

| A fenced block that is                                   | is                                    |
| begun by a comment that is a file name: `// model.mlir`  | written to that file                  |
| `console`, with commands after `$ `                      | run, and must print what follows each |
| `python`                                                 | run, in one namespace for the page    |
| `pycon`, with statements after `>>> `                    | run as a doctest in that namespace    |
| anything else, such as `sh`, `mlir` or `text`            | only shown                            |

In what a command or statement prints, `...` stands for any text. A command must fail if and only if
it prints `error:` or `FAIL`. The folder starts with a copy of `examples/`.
"""

import contextlib
import doctest
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]

_BLOCK = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"(?://|#) ([\w/-]+\.\w+)\n")
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_LENIENCY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_page(page, folder):
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    shutil.copytree(ROOT / "examples", folder / "examples")
    with contextlib.chdir(folder):
        for block in _BLOCK.finditer(text):
            language, body = block[2], textwrap.dedent(block[3])
            line = text.count("\n", 0, block.start(3))
            if named := _FILE_NAME.match(body):
                Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
                Path(named[1]).write_text(body, encoding="utf-8")
            elif language == "console":
                for command, expected in _COMMAND.findall(body):
                    _run_command(command, expected, f"{page}:{line}")
            elif language == "python":
                exec(compile("\n" * line + body, str(page), "exec"), namespace)
            elif language == "pycon":
                _run_doctest(body, namespace, page, line)


def _run_command(command, expected, where):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        command,
        shell=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"PATH": path},
        timeout=300,
    )
    report = f"{where}: $ {command}\nexited with {done.returncode} and printed:\n{done.stdout}"
    assert doctest.OutputChecker().check_output(expected, done.stdout, _LENIENCY), report
    assert bool(done.returncode) == bool(re.search("error:|FAIL", expected)), report


def _run_doctest(body, namespace, page, line):
    test, report = doctest.DocTestParser().get_doctest(body, namespace, "", str(page), line), []
    outcome = doctest.DocTestRunner(verbose=False, optionflags=_LENIENCY).run(
        test, out=report.append, clear_globs=False
    )
    assert not outcome.failed, "".join(report)
    namespace.update(test.globs)
