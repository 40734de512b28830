# Each target installs what it needs into $(VENV). You need Python 3.11 or later, and make.

PYTHON ?= python3
VENV ?= .venv
LOWEST ?= .venv-lowest
QUARTO ?= $(if $(shell command -v quarto),quarto,$(if $(wildcard .quarto-env/bin/quarto),$(CONDA_QUARTO)))

CONDA_QUARTO = micromamba run -p '$(CURDIR)/.quarto-env' quarto
RUN = $(VENV)/bin/python -m
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 \
	$(1)/bin/python -m pytest -n 2 --dist worksteal $(ARGS)
PACKAGING = settings.ini setup.py pyproject.toml
COMMA = ,

# The stamp $(WITH)a+b records that the package is installed with the extras a and b.
WITH = $(VENV)/.with-
DEV = $(WITH)data+dask+dev

.PHONY: help demo test test-lowest test-install lab docs docs-tools bench export lint
.NOTPARALLEL:
.PRECIOUS: %/bin/pip

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

demo: $(WITH)data+notebooks ## Run the tour, print its results and save it as a page
	@$(RUN) tools.demo

test: $(DEV) ## Run the tests and every notebook; ARGS go to pytest
	$(call PYTEST,$(VENV))

test-lowest: $(LOWEST)/.pinned ## Run the tests on the lower bounds in settings.ini
	NUMBA_CACHE_DIR='$(abspath $(LOWEST))/numba-cache' $(call PYTEST,$(LOWEST))

test-install: $(DEV) ## Run the README example from a wheel, an sdist and a git URL
	$(RUN) tools.installs

lab: $(WITH)data+dask+notebooks+lab ## Open the notebooks in JupyterLab
	$(RUN) jupyterlab nbs $(ARGS)

docs: docs-tools $(DEV) ## Build the website into docs/site/ and check it
	$(RUN) tools.website --quarto "$(QUARTO)"

bench: $(WITH)data+dask+bench ## Run the benchmarks; ARGS go to the runner
	$(RUN) benchmarks $(ARGS)

export: $(DEV) ## Write the modules in mdmissing/ from the notebooks
	@$(RUN) tools.notebook export $(wildcard nbs/*.ipynb nbs/*/*.ipynb nbs/*/*/*.ipynb)

lint: $(DEV) ## Check style, format and types
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

docs-tools:
	@test -n "$(QUARTO)" || { \
		echo "The website needs Quarto. Install it from https://quarto.org/docs/get-started/, or run:"; \
		echo "    micromamba create -y -p ./.quarto-env -c conda-forge quarto"; exit 1; }
	@command -v npm >/dev/null || { \
		echo "The website needs Node.js and npm, to typeset formulas with KaTeX."; \
		echo "Install them from https://nodejs.org/ or with your system's package manager."; exit 1; }

%/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "Python 3.11 or later is needed. Name one, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; \
		exit 1; }
	$(PYTHON) -m venv $*

$(WITH)%: $(PACKAGING) | $(VENV)/bin/pip
	@echo "Installing into $(VENV). The first time takes a few minutes."
	$(RUN) pip install -q --disable-pip-version-check -e '.[$(subst +,$(COMMA),$*)]'
	@touch $@

$(LOWEST)/.pinned: $(PACKAGING) | $(LOWEST)/bin/pip
	$(LOWEST)/bin/python -m tools.lowest > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python -m pip install -q --disable-pip-version-check \
		-c $(LOWEST)/constraints.txt -e '.[data,dask,dev]'
	@touch $@
