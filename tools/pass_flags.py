"""Passes on a command line, as flags or as a pipeline."""

import argparse

from ..compiler.passes import Pass, parse_pipeline, pass_names, resolve
from ..dialects.core.errors import UsageError
from .command import read_flags


def add_pipeline_flag(group: argparse._ArgumentGroup) -> None:
    group.add_argument("-p", "--pass-pipeline", metavar="PIPELINE", help="as in 'a,b{option=1}'")


def read_with_passes(
    parser: argparse.ArgumentParser, arguments: list[str]
) -> tuple[argparse.Namespace, list[Pass]]:
    passes, rest = list[Pass](), list[str]()
    for argument in arguments:  # argparse would take the file after a pass for its options.
        name, _, options = argument.removeprefix("--").partition("=")
        if argument.startswith("--") and name in pass_names():
            passes += resolve(name, options.strip("{}"))
        else:
            rest.append(argument)
    settings = read_flags(parser, rest, pass_names())
    if settings.pass_pipeline is None:
        return settings, passes
    if passes:
        raise UsageError("give passes either as flags or as a pipeline, not both")
    return settings, parse_pipeline(settings.pass_pipeline)
