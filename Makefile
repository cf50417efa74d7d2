# Every target makes the environment that it needs, in .venv.

PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
# One more than the cores, because many tests wait on a deadline.
TEST_JOBS ?= $(shell expr $$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1)
# Installing also compiles the engine, so it is done again after a change to any of these.
BUILD_INPUTS := pyproject.toml setup.py tools/build_engine.py $(shell find sphinx_cli -path "*/c/*" -name "*.[ch]")
C_FILES := $(shell find sphinx_cli bots tests -name "*.[ch]" -not -path "tests/samples/*")
# `make test-all SUITE=heavy` runs only what `make test` leaves out.
SUITE ?= all
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: tournament play install test test-all lint bench

tournament: install
	$(BIN)/sphinx tournament

play: install
	$(BIN)/sphinx play

install: .venv/has-sphinx

# The tests start Sphinx hundreds of times, so it is compiled first even where Python is told not to cache.
test: .venv/has-test
	@$(BIN)/python -m compileall -q sphinx_cli
	$(BIN)/python -m pytest -n $(TEST_JOBS) --dist loadfile --suite light

test-all: .venv/has-test-all
	@$(BIN)/python -m compileall -q sphinx_cli
	$(BIN)/python -m pytest -n $(TEST_JOBS) --dist loadfile --suite $(SUITE)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	$(BIN)/mypy
	$(BIN)/mypy bots/python-search
	MYPYPATH=bots/learner $(BIN)/mypy --explicit-package-bases bots/learner
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 sphinx_cli/process/windows/*.py
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/sphinx bench

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Sphinx needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python" >&2; exit 2; }
	$(PYTHON) -m venv .venv

.venv/has-sphinx: $(BUILD_INPUTS) | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/has-bench: $(BUILD_INPUTS) | $(BIN)/pip
	$(INSTALL) '.[arena,bench,openspiel]'
	@touch $@

.venv/has-%: $(BUILD_INPUTS) | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch $@
