PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test chaos lint install servers lock

demo: servers
	$(BIN)/python -m deploy.demo

test: lint servers
	$(BIN)/pytest

chaos: servers
	$(BIN)/python -m deploy.chaos
	$(BIN)/python -m deploy.chaos --brokers 3 --articles 20000 --faults 6

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.lock
	@echo "Installing fner and its Python packages into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock --editable .
	touch $@

servers: install
	$(BIN)/python -m deploy.local.install

lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock
