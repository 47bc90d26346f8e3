# Needs only Python 3.11+ and make. Each target sets up the environment it runs in.
PYTHON ?= python3
VENV ?= .venv
WORKERS ?= logical
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
# Each file's tests stay on one worker, so that its browser, server or renders are set up once.
PYTEST := $(BIN)/python -m pytest -q -rfEsx --numprocesses $(WORKERS) --maxprocesses 4 --dist loadfile
# The tests start the command hundreds of times, and without bytecode each start compiles it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: app serve-app demo test test-pages test-app lint lint-python lint-pages

demo: $(VENV)/.installed
	$(BIN)/crokinole score sample_images/*.jpg --overlay demo/

# Also needs Node.js 18+ with npm.
app: $(VENV)/.installed
	$(BIN)/python -m app.build

serve-app: app
	$(BIN)/python -m app.serve

test: $(VENV)/.installed-dev
	$(PYTEST) -m "not pages and not phone_app"

test-pages: $(VENV)/.installed-dev
	$(PYTEST) -m pages

test-app: $(VENV)/.installed-dev
	$(PYTEST) -m phone_app

lint: lint-python lint-pages

lint-python: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Also needs Node.js 18+ with npm.
lint-pages: $(VENV)/.installed-dev node_modules/.installed
	cmp node_modules/preact/dist/preact.mjs vision_scorer/web/vendor/preact.js
	cmp node_modules/preact/LICENSE vision_scorer/web/vendor/preact.LICENSE
	npx biome check --error-on-warnings
	$(BIN)/python .ci/page_types.py > node_modules/.api.json
	npx json2ts --additionalProperties false node_modules/.api.json build/api.d.ts
	npx tsc

node_modules/.installed: package.json
	npm install --no-audit --no-fund
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(PIP) install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(PIP) install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.installed
