PYTHON ?= python3
EXTRAS ?= test
TESTS ?= tools/tests
VENV ?= .venv
BIN := $(VENV)/bin
comma := ,
INSTALLED := $(VENV)/installed-$(subst $(comma),-,$(EXTRAS))
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: check test

check: $(INSTALLED)
	$(BIN)/syclspec check

test: $(INSTALLED)
	$(BIN)/pytest -n auto $(TESTS)
	$(BIN)/syclspec run -j 2 --device reference --device python

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[$(EXTRAS)]"
	$(BIN)/python -m compileall -q tools/syclref tools/syclspec
	touch $@
