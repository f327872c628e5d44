PYTHON ?= python3
CONDA ?= micromamba
SPACY := .cache/spacy
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test chaos bench models peers lint install servers lock

demo: servers
	$(BIN)/python -m deploy.demo

test: lint servers
	$(BIN)/python -m deploy.local.install chromium
	$(BIN)/pytest

chaos: servers
	$(BIN)/python -m deploy.chaos
	$(BIN)/python -m deploy.chaos --brokers 3 --articles 20000 --faults 6

bench: export OMP_NUM_THREADS = 1
bench: export OPENBLAS_NUM_THREADS = 1
bench: peers servers
	@for part in speed command worker stages scaling; do echo; $(BIN)/python -m benchmarks.$$part $(CORPORA) || exit; done
	@echo; $(BIN)/python -m benchmarks.worker --soak 1000000
	@$(if $(CORPORA),echo; $(BIN)/python -m benchmarks.frontier $(CORPORA) .cache/frontier.png)

models: peers
	$(if $(CORPORA),,$(error Give the folder of corpora: make models CORPORA=FOLDER))
	OPENBLAS_NUM_THREADS=1 $(BIN)/fner train shipped $(CORPORA) --vectors $(SPACY) --output fner/models

peers: install $(SPACY)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[peers]"

$(SPACY):
	@command -v $(CONDA) >/dev/null || { echo "spaCy's models come from conda-forge: install micromamba, or set CONDA"; exit 1; }
	@echo "Downloading spaCy's models into $@"
	$(CONDA) create --quiet --yes --no-deps --channel conda-forge --prefix $(abspath $@) \
		$(patsubst %,spacy-model-%=3.8,en_core_web_sm en_core_web_lg es_core_news_md zh_core_web_sm zh_core_web_md)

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
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock
