"""The shape of the source tree, and what an install of it gives."""

import ast
import os
import shutil
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest
from pages import ROOT

import xhlo

LAYERS = ["dialects", "analysis", "runtime", "rewrites", "compiler", "tools"]
SOURCES = [path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]


def package_of(path):
    return ".".join(["xhlo", *path.parent.parts])


@cache
def imports():
    """Each pair of a file and a file or folder that it imports, as paths without suffixes."""
    pairs = set()
    for path in SOURCES:
        for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name("." * node.level + (node.module or ""), package_of(path))
                for alias in node.names:
                    target = Path(*module.split(".")[1:], alias.name)
                    is_module = (ROOT / target).is_dir() or target.with_suffix(".py") in SOURCES
                    if (target := target if is_module else target.parent).parts:
                        pairs.add((path.with_suffix("").parts, target.parts))
    return pairs


@pytest.mark.parametrize(
    ("folder", "order"),
    [((), LAYERS), (("rewrites",), ["passes", "framework", "hlo", "tf", "loops"])],
)
def test_a_folder_imports_only_those_before_it(folder, order):
    depth = len(folder)
    for source, target in imports():
        if source[:depth] == target[:depth] == folder and len(target) > depth:
            assert order.index(target[depth]) <= order.index(source[depth]), (source, target)


def test_no_files_or_folders_import_each_other():
    siblings = TopologicalSorter()
    for source, target in imports():
        depth = len(os.path.commonprefix([source, target])) + 1
        if depth <= len(target) and source[-1] != "__init__":
            siblings.add(source[:depth], target[:depth])
    siblings.prepare()  # It raises on a cycle, and names it.


def test_every_public_name_exists():
    assert all(callable(getattr(xhlo, name)) for name in set(xhlo.__all__) - {"Outcome", "ops"})


def _repository(source):
    identity = "-c", "user.name=xhlo", "-c", "user.email=xhlo@example.invalid"
    for command in ["init"], ["add", "."], [*identity, "commit", "-m", "All of it"]:
        subprocess.run(["git", *command], cwd=source, check=True)
    return f"git+{source.as_uri()}"


def test_an_install_runs_outside_the_checkout(tmp_path):
    """pip builds a wheel from a clone, which has only the files that Git does not ignore."""
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info")
    )
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target"]
    subprocess.run([*install, target, _repository(source)], check=True)
    assert {path.name for path in target.iterdir() if path.suffix != ".dist-info"} == {
        "bin",
        "xhlo",
    }

    def output(*command):
        environment = os.environ | {"PYTHONPATH": str(target)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert output(sys.executable, "-c", "import xhlo; print(xhlo.__file__)").startswith(str(target))
    example = shutil.copy(ROOT / "examples/matmul.mlir", tmp_path)
    assert "[6., 6., 6., 6.]" in output(target / "bin/xhlo-run", example, "--input", "1", "2")
