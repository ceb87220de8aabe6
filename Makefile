PYTHON ?= python3
EXTRAS ?= test
BIN := .venv/bin
comma := ,
INSTALLED := .venv/installed-$(subst $(comma),-,$(EXTRAS))
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: check test

check: $(INSTALLED)
	$(BIN)/syclspec check

test: $(INSTALLED)
	$(BIN)/pytest -n auto tools/tests
	$(BIN)/syclspec run -j 2 --device reference --device python

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[$(EXTRAS)]"
	$(BIN)/python -m compileall -q tools/syclref tools/syclspec
	touch $@
