PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: sample test wordpress lint

sample: $(VENV)/installed
	$(BIN)/python scripts/build_all.py --sample
	$(BIN)/python -c 'from datasets import load_dataset; \
	data = load_dataset("ice_and_fire", "sentiment"); print(data); print(data["train"][0])'

test: $(VENV)/installed
	$(BIN)/python -m pytest --numprocesses auto --quiet

wordpress: $(VENV)/installed
	scripts/wordpress/serve.sh $(BIN)/python -m pytest --quiet tests/test_wordpress.py

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[test,lint]"
	touch $@
