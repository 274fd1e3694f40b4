"""The output-to-input maps of each op: the rows of `table.OPERAND_MAPS`."""
