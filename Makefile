# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
TEST := $(BIN)/pytest
NEWEST ?= python3.14
# The tests start many processes, and each would compile the sources again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: agreement calibration demo test lint pythons docs real-model frameworks browsers faults auditors stress witness installs bench accuracy

$(BIN)/.product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

$(BIN)/.dev: $(BIN)/.product
	$(BIN)/pip install --quiet --editable '.[server,postgres,dev]'
	touch $@

demo: $(BIN)/.product
	$(BIN)/unswayed demo

# One worker more than there are cores, since some tests only wait. The tests' many small files go to memory if it has room.
WORKERS := $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
SCRATCH := $(shell df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 && $$4 > 4000000 { print "/dev/shm" }')
test: $(BIN)/.dev
	PYTEST_DEBUG_TEMPROOT=$(SCRATCH) $(TEST) -q -n $(WORKERS) --dist loadfile --no-loadscope-reorder

lint: $(BIN)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Compares the verdicts of all cases under .venv's Python, which must be 3.11, and under NEWEST.
pythons: $(BIN)/.dev
	$(NEWEST) -m venv .venv-newest
	.venv-newest/bin/pip install --quiet --editable .
	NEWEST_PYTHON=$(CURDIR)/.venv-newest/bin/python $(TEST) -q -m slow tests/release/test_pythons.py

# Writes docs/commands.md and tests/release/surface.txt again, after a command or a public name was added.
docs: $(BIN)/.dev
	UNSWAYED_CACHE=.venv/cache $(BIN)/python tests/helpers/surface.py

real-model: $(BIN)/.dev
	$(TEST) -m slow -s tests/protocols/test_real_model.py

# The frameworks' needs conflict, so uv gives each recipe an environment of its own, in uv's cache.
frameworks: $(BIN)/.dev
	$(BIN)/pip install --quiet uv
	$(TEST) -v -m slow tests/frameworks tests/proxy

browsers: $(BIN)/.dev
	$(TEST) -q -m 'browser and not slow' -n auto

faults: $(BIN)/.dev
	$(TEST) -q -m slow -rP -n auto tests/faults

agreement: $(BIN)/.dev
	$(TEST) -q -m slow tests/checker

# The guide for auditors, on SQLite and on PostgreSQL.
auditors: $(BIN)/.dev
	$(TEST) -q -m "slow or not slow" tests/release/test_auditors.py

calibration: $(BIN)/.dev
	$(TEST) -q -m slow -s tests/analysis

stress: $(BIN)/.dev
	$(TEST) -m slow -s tests/scale

# The witness needs Python 3.12 or later: make witness PYTHON=python3.12
witness: $(BIN)/.dev
	$(PYTHON) -m venv .venv-witness
	.venv-witness/bin/pip install --quiet aics-witness==0.1.0
	AICS_WITNESS=$(CURDIR)/.venv-witness/bin/aics-witness $(TEST) -m slow tests/evidence/test_anchors.py

installs: $(BIN)/.dev
	$(TEST) -q -m slow tests/release/test_installs.py

# Measured as users install it: without the development tools, which bring pandas and slow DuckDB's start.
bench:
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet '.[server,postgres]' agent-receipts pytest
	.venv-bench/bin/pip install --quiet --force-reinstall --no-deps .
	.venv-bench/bin/python benchmarks/targets.py $(ROWS)

# The summariser is a download of 1.6 GB, in a venv of its own. Its summaries are kept in .accuracy_cache.
.venv-summariser/.ready:
	$(PYTHON) -m venv .venv-summariser
	.venv-summariser/bin/pip install --quiet torch==2.13.0 transformers
	touch $@

accuracy: $(BIN)/.product .venv-summariser/.ready
	.venv-summariser/bin/python benchmarks/accuracy/summarise.py
	PYTHONPATH=tests/helpers $(BIN)/python benchmarks/accuracy/measure.py
