PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
# The tests start the tools hundreds of times, which is slow without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-oracle lint docs bench bench-all clean

demo: $(VENV)/.installed
	@sh examples/demo.sh

test: $(VENV)/.installed-test
	$(BIN)/lit -sv tests/lit
	$(BIN)/pytest -q -n auto tests/unit

test-oracle: $(VENV)/.installed-oracle
	$(BIN)/pytest -q -n 2 tests/oracle

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/basedpyright --pythonpath $(BIN)/python

docs: $(VENV)/.installed-test
	$(BIN)/python tests/support/op_page.py
	$(BIN)/python tests/support/rule_page.py
	$(BIN)/python tests/support/pass_page.py
	$(BIN)/python tests/support/function_page.py

bench: $(VENV)/.installed-oracle
	$(BIN)/python benchmarks/everyday.py
	$(BIN)/python benchmarks/kernels.py
	$(BIN)/python benchmarks/matmul.py
	$(BIN)/python benchmarks/matmul.py --threads

bench-all: bench
	for name in models transposes interpreters compile_time; do \
	  $(BIN)/python benchmarks/$$name.py || exit; \
	done

clean:
	rm -rf $(VENV) build dist *.egg-info

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
