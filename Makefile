PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench clean

demo: .venv/.base
	$(BIN)/python -m fixtures.demo

test: lint
	$(BIN)/pytest -q -n auto

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

docs: .venv/.base
	$(BIN)/python -m docs.reference > docs/commands.md

bench: .venv/.bench
	@echo "Ready. docs/benchmarks.md has the command for each figure."

clean:
	rm -rf .venv build dist

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.test .venv/.bench: .venv/.%: .venv/.base
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	touch $@
