PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-full real-parts llama-server lint bench

demo: .venv/.installed
	@$(BIN)/secondweek demo

test: .venv/.installed-dev
	$(BIN)/pytest -q -n auto

test-full: .venv/.installed-dev real-parts
	$(BIN)/pytest -q -n auto -m full

real-parts: llama-server
	scripts/setup-system.sh
	$(PYTHON) scripts/peers.py

llama-server:
	PYTHON=$(PYTHON) scripts/setup-llama.sh

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed
	$(BIN)/python benchmarks/engine.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile -e .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile -e '.[dev]'
	@# On every core, where pip would use one. The tests start Python hundreds of times, and it may not write bytecode.
	-@$(BIN)/python -m compileall -qq -j0 .venv/lib src
	@touch $@ .venv/.installed
