"""The `native` engine: loop nests as machine code. docs/tasks/native-engine.md describes it.

Only `jit.py` imports llvmlite, so a schedule can ask what compiles without having it.
"""
