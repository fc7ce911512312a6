# make run | get | test | test-quick | test-lowest | lint | docs | table1 ... paper | rkml-table1 ... rkml-paper | bench
# Experiments take DATASET=name, DATASETS=a,b and ARGS='key=value ...'.

VENV ?= .venv
BIN := $(VENV)/bin
PYTHON ?= python3 python3.14 python3.13 python3.12 python3.11
EXPERIMENTS := $(basename $(notdir $(wildcard configs/experiment/*.yaml)))

PYTEST_OPTIONS := -q -n auto --maxprocesses 4 --dist worksteal

comma := ,
space := $() $()
DATA := $(if $(DATASETS),'datasets=[$(subst $(space),$(comma),$(strip $(subst $(comma), ,$(DATASETS))))]',$(if $(DATASET),'dataset=$(DATASET)'))

# Only making these datasets needs the networks: their views come from photos.
FROM_PHOTOS := coco2014 coco2017 iaprtc12 mirflickr nuswide voc2007 voc2012

.PHONY: get run install photos test test-quick test-lowest lint bench $(EXPERIMENTS)

run: $(VENV)/.core
	$(BIN)/rmsl-run $(DATA) $(ARGS)

$(EXPERIMENTS): $(VENV)/.core
	$(BIN)/rmsl-run experiment=$@ $(DATA) $(ARGS)

get: $(VENV)/$(if $(filter $(FROM_PHOTOS),$(DATASET) $(ARGS)),.with-networks,.core)
	$(BIN)/rmsl-data get $(DATASET) $(ARGS)

install: $(VENV)/.core

photos: $(VENV)/.with-networks $(VENV)/.with-review

test: $(VENV)/.with-test
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest $(PYTEST_OPTIONS) $(ARGS)

test-quick: $(VENV)/.with-test
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest $(PYTEST_OPTIONS) -m 'not slow' $(ARGS)

# The tests, on the lowest version of each dependency that pyproject.toml allows.
test-lowest: $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/python -m venv --clear $(VENV)/lowest
	$(BIN)/uv pip install --quiet --python $(VENV)/lowest --resolution lowest-direct --editable '.[test]'
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(VENV)/lowest/bin/pytest $(PYTEST_OPTIONS) $(ARGS)

lint: $(VENV)/.with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.PHONY: docs
docs: $(VENV)/.with-docs
	$(BIN)/python scripts/make_reference.py
	$(BIN)/mkdocs build

# Those of speed and memory that need no photos. BESIDE=commit also measures that commit.
BENCHMARKS ?= solvers large table1 plan nuswide_fit million stored command review
bench: $(VENV)/.with-bench
	@status=0; for name in $(BENCHMARKS); do \
	  echo "== $$name"; \
	  $(BIN)/python scripts/bench.py $$name $(if $(BESIDE),--beside '$(BESIDE)') $(ARGS) || status=1; \
	done; exit $$status

$(BIN)/pip:
	@for python in $(PYTHON); do \
	  if $$python -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null; \
	  then exec $$python -m venv $(VENV); fi; \
	done; echo "rmsl needs Python 3.11 to 3.14; name one with PYTHON=" >&2; exit 1

$(VENV)/.core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/.core
