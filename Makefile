PYTHON ?= python3
BIN := .venv/bin
QUICK := $(addprefix tests/,validators rendering runner/tables test_docs.py leader/test_loop.py leader/test_looking.py leader/test_trust.py)

.PHONY: run demo test test-quick test-real lint install

run: install
	$(BIN)/growshell

demo: install
	$(BIN)/python -m demo.main_job

test: install
	$(BIN)/pytest -q -n auto

test-quick: install
	$(BIN)/pytest -q -n auto $(QUICK)

test-real: install
	$(BIN)/pytest -q -m real_model

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
