# Every target installs what it needs into .venv, at the versions in requirements.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# The processes have a core each, so more threads would only wait for each other. The tests start
# Python hundreds of times, and without bytecode each start would compile the source again.
PYTEST := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo serve test test-cluster bench papers verdicts lists lint format openapi pins

demo: $(INSTALLED)
	$(BIN)/stabcore demo

serve: $(INSTALLED)
	$(BIN)/stabcore serve $(ARGS)

test: $(INSTALLED)
	$(PYTEST) $(ARGS)

# Needs root, and the servers that .ci/run installs.
test-cluster: $(INSTALLED)
	$(PYTEST) --cluster $(ARGS)

bench: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[bench]'
	$(BIN)/python -m benchmarks.speed $(ARGS)

papers: $(INSTALLED)
	$(BIN)/python -m benchmarks.papers $(ARGS)

verdicts: $(INSTALLED)
	$(BIN)/python -m benchmarks.verdicts $(ARGS)

lists: $(INSTALLED)
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[bench]'
	$(BIN)/python -m benchmarks.lists $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

openapi: $(INSTALLED)
	$(BIN)/stabcore openapi > .venv/openapi.yaml
	mv .venv/openapi.yaml openapi.yaml

# Pins the newest versions that pyproject.toml allows, as a clean install resolves them.
pins:
	$(PYTHON) -m venv --clear .venv/pins
	.venv/pins/bin/pip install --quiet --editable '.[dev]'
	echo '# Written by `make pins`.' > requirements.txt
	.venv/pins/bin/pip freeze --exclude-editable >> requirements.txt
	rm -r .venv/pins

$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Stabcore needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo 'Installing into .venv. The first time takes a minute or two.'
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[dev]'
	touch $@
