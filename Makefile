# Each target builds .venv from the versions locked in requirements/. Recipes call only Python,
# so that they run in any shell.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

INSTALL := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check
STAMP := @"$(BIN)/python" -c "import pathlib, sys; pathlib.Path(sys.argv[1]).touch()"
COMPILE := "$(BIN)/uv" pip compile --quiet --universal --python-version 3.10 --no-annotate \
	--custom-compile-command "make lock" $(LOCK_OPTIONS)

.PHONY: demo test lint bench-env lock

demo: .venv/main.stamp
	"$(BIN)/sparktopic" setup --no-rehearse
	"$(BIN)/sparktopic" demo

test: .venv/dev.stamp
	"$(BIN)/sparktopic" setup
	"$(BIN)/python" -m pytest --numprocesses 2 --dist loadfile $(PYTEST_OPTIONS)

lint: .venv/dev.stamp
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

# Adds the tools that benchmarks/ compares with.
bench-env: .venv/dev.stamp
	$(INSTALL) --no-deps -r requirements/bench.txt

# Follows pyproject.toml and keeps the pins that still fit; LOCK_OPTIONS=--upgrade moves them all.
lock: .venv/base.stamp
	$(INSTALL) uv
	$(COMPILE) pyproject.toml --group dev --no-emit-package pyfim -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o requirements/main.txt
	$(COMPILE) --group compiled -o requirements/compiled.txt
	$(COMPILE) --group bench -c requirements/dev.txt -o requirements/bench.txt

# gensim has no wheels for later Pythons.
.venv/base.stamp:
	@$(PYTHON) -c "import sys; sys.exit(None if (3, 10) <= sys.version_info < (3, 14) else 'The locked packages need Python 3.10 to 3.13. Name one, as in: make PYTHON=python3.12')"
	$(PYTHON) -m venv .venv
	$(STAMP) $@

.venv/main.stamp: .venv/base.stamp pyproject.toml requirements/main.txt
	$(INSTALL) --no-deps -r requirements/main.txt --editable .
	$(STAMP) $@

# The leading dash lets a machine without a C compiler go on.
.venv/dev.stamp: .venv/main.stamp requirements/dev.txt requirements/compiled.txt
	$(INSTALL) --no-deps -r requirements/dev.txt
	-$(INSTALL) --no-deps -r requirements/compiled.txt
	$(STAMP) $@
