PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

.PHONY: demo test test-services lint bench pins

demo: .venv/installed
	$(BIN)/mir demo

test: .venv/installed-dev
	$(PYTEST) -m "not services"

# The site's tests again, on PostgreSQL and Redis, which must be installed. The tests start their own.
test-services: .venv/installed-dev
	MIR_TEST_SERVICES=1 $(PYTEST) tests/web tests/jobs tests/processes tests/deploy

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MIR_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

# `make bench ONLY=mining` runs one topic.
bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(ONLY)

# After a change to the dependencies in pyproject.toml. Needs uv.
pins:
	uv pip compile --quiet --universal --no-header --no-annotate pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --no-header --no-annotate pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) --no-deps --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(PIP) --no-deps --no-compile --requirement requirements-dev.txt
	touch $@

.venv/installed-bench: .venv/installed-dev
	$(PIP) --constraint requirements-dev.txt --editable ".[bench]"
	touch $@
