# `make demo` and `make test` need only Python 3.11 or later. Everything is installed into .venv.
PYTHON ?= python3
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := .venv/$(SCRIPTS)
UV := $(BIN)/python -m uv

.DELETE_ON_ERROR:
.PHONY: demo test test-lowest test-full wheels lint

demo: .venv/base
	$(BIN)/auditor scan examples/texts --key examples/demo.key --report build/demo-$$(date +%Y%m%d-%H%M%S)

test: lint
	$(BIN)/pytest -m "not full"

# The quick tests, with each dependency of the base install and the light extras at its floor in pyproject.toml.
test-lowest: .venv/lowest/pins.txt
	.venv/lowest/$(SCRIPTS)/pytest -m "not full"

# Whether pip finds wheels on every system that the README names.
wheels: .venv/uv
	$(BIN)/python -m tools.wheels

# Also needs browsers, LibreOffice, llama-server and more on PATH: .ci/run shows how to install them.
test-full: .venv/full
	$(BIN)/pytest

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/test: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -e ".[test]"
	touch $@

.venv/uv: .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet uv
	touch $@

.venv/lowest/pins.txt: pyproject.toml .venv/uv
	$(UV) venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(UV) pip compile --quiet pyproject.toml --extra parquet --extra server --python .venv/lowest \
		--resolution lowest-direct --no-deps --only-binary :all: --output-file $@
	$(UV) pip install --quiet --compile-bytecode --python .venv/lowest --constraints $@ -e ".[test]"

.venv/full: .venv/test
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet -e ".[full]"
# An oracle for the tests. Its own pins of Pillow and openai would break the rest.
	$(BIN)/python -m pip install --quiet --no-deps markllm==0.1.5
# More oracles: the servers' markers and detectors run straight from their wheels (265 MB), on any system.
	$(BIN)/python -m pip download --quiet --no-deps --only-binary :all: --python-version 3.11 \
		--platform manylinux_2_28_x86_64 --platform manylinux_2_34_x86_64 --dest .venv/wheels vllm==0.36.0 sglang==1.0.1
	touch $@
