"""The shape of the source tree, and what an install of it gives."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.util import resolve_name

import pytest
from pages import ROOT

import xhlo

LAYERS = ["dialects", "analysis", "runtime", "rewrites", "compiler", "tools"]
SOURCES = [path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]


def package_of(path):
    return ".".join(["xhlo", *path.parent.parts])


def test_a_layer_imports_only_those_before_it():
    for path in SOURCES:
        for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
            if isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package_of(path))
                for name in (f"{module}.{alias.name}".split(".") for alias in node.names):
                    if name[0] == "xhlo" and name[1] in LAYERS:
                        assert LAYERS.index(name[1]) <= LAYERS.index(path.parts[0]), (path, name)


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert sorted(listed) == sorted({"xhlo", *map(package_of, SOURCES)})


def test_every_public_name_exists():
    assert all(callable(getattr(xhlo, name)) for name in set(xhlo.__all__) - {"Outcome"})


def _wheel(source):
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True)
    return str(next(source.glob("dist/*.whl")))


def _repository(source):
    identity = "-c", "user.name=xhlo", "-c", "user.email=xhlo@example.invalid"
    for command in ["init"], ["add", "."], [*identity, "commit", "-m", "All of it"]:
        subprocess.run(["git", *command], cwd=source, check=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [_wheel, _repository])
def test_an_install_runs_outside_the_checkout(package, tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info")
    )
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target"]
    subprocess.run([*install, target, package(source)], check=True)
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
