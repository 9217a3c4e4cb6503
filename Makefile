# The pinned packages have wheels for these versions only; the record was made with the first.
PYTHON ?= $(firstword $(foreach minor,11 12 13 14,$(shell command -v python3.$(minor))))
BIN := .venv/bin
READY := .venv/.installed

.PHONY: book lab test test-site reproduce bench lint

$(READY): pyproject.toml constraints.txt
	$(if $(PYTHON),,$(error taxilib needs Python 3.11 to 3.14. Install one, or name it: make PYTHON=path/to/python))
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	touch $@

book: $(READY)
	$(BIN)/taxilib build

lab: $(READY)
	$(BIN)/taxilib lab

test: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2

test-site: book
	$(BIN)/pytest -m site

reproduce: $(READY)
	$(BIN)/taxilib reproduce

bench: $(READY)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/python -m benchmarks

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
