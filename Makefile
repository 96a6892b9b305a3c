# `make run` and `make test` do all the set-up. PYTHON must be 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test lint benchmark docs

run: $(INSTALLED)
	$(BIN)/rbmcore app $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(INSTALLED)
	$(BIN)/python -m pip install -c constraints.txt -e ".[benchmark]"
	$(BIN)/python -m benchmarks $(ARGS)

docs: $(INSTALLED)
	$(BIN)/python -m rbmcore.training.reference docs/settings.md

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@
