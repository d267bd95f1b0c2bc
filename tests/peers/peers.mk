# Comparisons with other people's software. Only these need Python, which they keep in a venv.
#     make test-peers [ONLY=word] [DATA=folder]    results
#     make bench-peers [ROWS='words']              speed; ARGS goes to tests/peers/bench.py
#     make lint-peers                              ruff and mypy
# VENV may name an environment that exists already.
PYTHON ?= python3
VENV ?= $(BUILD)/venv
DATA ?= ../shared
PEER_DRIVERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/peers/*.c))
PEER_PYTHON = BUILD='$(BUILD)' DATA='$(DATA)' PYTHONDONTWRITEBYTECODE=1 $(VENV)/bin/python

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/yoco-requirements.txt: tests/peers/requirements.txt | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --requirement $<
	@cp $< $@

.PHONY: test-peers bench-peers lint-peers
test-peers: $(BUILD)/yoco $(PEER_DRIVERS) $(VENV)/yoco-requirements.txt
	$(PEER_PYTHON) -m pytest tests/peers $(if $(ONLY),-k '$(ONLY)') $(ARGS)

# These two variables would keep OpenBLAS from its best kernels.
bench-peers: $(BUILD)/yoco $(PEER_DRIVERS) $(VENV)/yoco-requirements.txt
	unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE; $(PEER_PYTHON) tests/peers/bench.py $(ARGS) $(ROWS)

lint-peers: $(VENV)/yoco-requirements.txt
	$(PEER_PYTHON) -m ruff check --no-cache tests/peers
	$(PEER_PYTHON) -m ruff format --no-cache --check tests/peers
	$(PEER_PYTHON) -m mypy --config-file tests/peers/pyproject.toml \
	    --cache-dir $(BUILD)/mypy tests/peers
