"""Prints the indexing maps of functions."""

from typing import Literal

from xdsl.dialects.builtin import ModuleOp

from ...analysis.indexing.relations import Indexing
from ...dialects.core.functions import functions_of


def print_indexing_maps(
    module: ModuleOp,
    *,
    direction: Literal["output-to-input", "input-to-output"] = "output-to-input",
) -> None:
    functions, forward = functions_of(module), direction == "input-to-output"
    indexing = Indexing(functions, forward)
    for name, function in functions.items():
        for block in function.body.blocks:
            for (result, argument), relation in indexing.through(block).items():
                ends = f"result {result}", f"argument {argument}"
                start, end = reversed(ends) if forward else ends
                escaped = ascii(name)[1:-1]  # A line break in the name would end the comment.
                print(f"// @{escaped}: {start} to {end}")
                for map in relation:
                    print(f"//   {map or 'UNDEFINED'}")
