# Each target installs what it needs into $(VENV). You need Python 3.11 or later, and make.

PYTHON ?= python3
VENV ?= .venv
LOWEST ?= .venv-lowest

# Run a command with $(VENV) active, and with the programs in .quarto-env if that exists.
CONDA = $(if $(wildcard .quarto-env/conda-meta),micromamba run -p '$(CURDIR)/.quarto-env')
ACTIVE = $(CONDA) sh -c 'PATH="$$0:$$PATH" exec "$$@"' '$(abspath $(VENV))/bin'
RUN = $(VENV)/bin/python -m
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 \
	$(1)/bin/python -m pytest -n 2 --dist worksteal $(ARGS)
PACKAGING = settings.ini setup.py pyproject.toml
COMMA = ,

# The stamp $(WITH)a+b records that the package is installed with the extras a and b.
WITH = $(VENV)/.with-
DEV = $(WITH)data+dask+dev

.PHONY: help demo test test-lowest test-install test-site lab docs preview docs-tools bench export lint
.PHONY: lint-workflows
.NOTPARALLEL:
.PRECIOUS: %/bin/pip

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

demo: $(WITH)data+notebooks ## Run the tour, print its results and save it as a page
	@$(RUN) tools.demo

test: $(DEV) ## Run the tests and every notebook; ARGS go to pytest
	$(call PYTEST,$(VENV))

test-lowest: $(LOWEST)/.pinned ## Run the tests on the lower bounds in settings.ini
	NUMBA_CACHE_DIR='$(abspath $(LOWEST))/numba-cache' $(call PYTEST,$(LOWEST))

test-install: $(DEV) ## Try a wheel, an sdist and a git URL; run the manual's recipes and the tour
	$(RUN) tools.installs

test-site: $(DEV) ## Read the built website in Chromium, at a phone's width and a laptop's
	$(RUN) pytest -m browser tests/test_site_browser.py $(ARGS)

lab: $(WITH)lab ## Open the notebooks in JupyterLab
	$(RUN) jupyterlab nbs $(ARGS)

docs: docs-tools $(DEV) ## Build the website into _docs/ and check it
	$(ACTIVE) nbdev-docs
	$(RUN) tools.website check

preview: docs-tools $(DEV) ## Serve the website, and render a notebook again when it is saved
	$(ACTIVE) nbdev-preview $(ARGS)

bench: $(WITH)data+dask+bench ## Run the benchmarks; ARGS go to the runner
	$(RUN) benchmarks $(ARGS)

export: $(DEV) ## Clean the notebooks, and write the modules in mdmissing/ from them
	$(VENV)/bin/nbdev-clean
	$(VENV)/bin/nbdev-export

lint: $(DEV) ## Check style, format and types
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

lint-workflows: ## Check the GitHub workflows with actionlint
	$(ACTIVE) actionlint

# Without Quarto, nbdev would try to install it with sudo.
docs-tools:
	@$(ACTIVE) sh -c 'command -v quarto' >/dev/null || { \
		echo "The website needs Quarto. Install it from https://quarto.org/docs/get-started/, or run:"; \
		echo "    micromamba create -y -p ./.quarto-env -c conda-forge quarto"; exit 1; }
	@$(ACTIVE) sh -c 'command -v npm' >/dev/null || { \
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
