PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo install test lint pins

demo: .venv/.serving  ## Serve the demo models at http://127.0.0.1:8000
	$(BIN)/staffcast demo

install: .venv/.everything  ## Serving, training and the development tools, in .venv

test: install
	$(BIN)/pytest --numprocesses=2 --dist=loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# TensorFlow's wheels ask for a different h5py on each Python, so no one pin suits them all.
pins: install  ## Refresh constraints.txt
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --no-emit-package h5py --quiet --output-file constraints.txt

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.serving: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP_INSTALL) --editable .
	touch $@

.venv/.everything: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(PIP_INSTALL) --editable ".[train,postgres,otel,dev]"
	touch $@ .venv/.serving
