PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: setup demo test benchmark gpu lab lock

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: $(READY)
	$(BIN)/clinhelpers run --profile demo

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

.venv-peers/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	touch $@

benchmark: $(READY) .venv-peers/.installed
	$(BIN)/python benchmarks/speed.py

gpu: $(READY)
	$(BIN)/python -c "from clinhelpers.encoder.device import find_device; find_device('cuda')"
	$(BIN)/pytest tests/test_cuda.py
	$(BIN)/python benchmarks/speed.py gpu-sentences gpu-notes

lab: $(READY)
	$(BIN)/jupyter lab notebooks

# Pins what is in .venv. Local suffixes such as +cpu are dropped, so that any build of that version fits.
lock:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt
