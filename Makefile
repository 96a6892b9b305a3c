# `make run` and `make test` do all the set-up. docs/install.md has the Pythons, the platforms and the sizes.
PYTHON ?= python3
# TORCH=cpu takes torch's build without CUDA, which uv knows where to find.
TORCH ?=
BIN := .venv/bin
INSTALLED := .venv/.installed
UV_INSTALL := $(BIN)/uv pip install $(if $(TORCH),--torch-backend $(TORCH))
PYTEST := pytest -n 2 --dist loadgroup $(ARGS)

# A .venv that another Python made, or whose Python is gone, is made anew.
IDENTITY := import sys; print(sys.base_prefix, *sys.version_info[:2])
ifneq ($(shell $(PYTHON) -c '$(IDENTITY)' 2>&1),$(shell $(BIN)/python -c 'import pip; $(IDENTITY)' 2>&1))
.PHONY: $(INSTALLED)
CLEAR := --clear
endif

.PHONY: run test lowest lint benchmark docs

run: $(INSTALLED)
	$(BIN)/rbmcore app $(ARGS)

test: $(INSTALLED)
	$(BIN)/$(PYTEST)

# The tests on the oldest versions that pyproject.toml allows. Those have wheels for Python 3.11 and 3.12.
lowest: $(INSTALLED)
	$(PYTHON) -m venv --clear .venv-lowest
	$(UV_INSTALL) --python .venv-lowest --resolution lowest-direct -e ".[cluster]"
	$(UV_INSTALL) --python .venv-lowest -e ".[test]"
	.venv-lowest/bin/$(PYTEST)

lint: $(INSTALLED) node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run lint

benchmark: $(INSTALLED)
	$(BIN)/python -m pip install -c constraints.txt -e ".[benchmark]"
	$(BIN)/python -m benchmarks $(ARGS)

# The table of settings, then the manual as HTML in build/docs. A broken link or anchor is an error.
docs: $(INSTALLED)
	$(BIN)/python -m rbmcore.training.reference docs/settings.md
	$(BIN)/sphinx-build --fail-on-warning --fresh-env --quiet --conf-dir docs . build/docs

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))' || { \
	  echo "RBM Lab needs Python 3.11 to 3.14, and $(PYTHON) is not one. Name one: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(CLEAR) .venv
ifdef TORCH
	$(BIN)/python -m pip install -c constraints.txt uv
	$(UV_INSTALL) --python .venv -c constraints.txt torch
else ifeq ($(shell uname),Linux)
	@echo "On Linux, torch comes with about 3 GB of CUDA libraries. To do without, stop this and add TORCH=cpu."
endif
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
