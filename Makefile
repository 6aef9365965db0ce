PYTHON ?= python3
VENV ?= .venv
DATA ?= ../shared/data
BIN = $(VENV)/bin

.PHONY: sample test wordpress lint docs benchmark

sample: $(VENV)/installed
	$(BIN)/python scripts/build_all.py --sample
	$(BIN)/python -c 'from datasets import load_dataset; \
	data = load_dataset("ice_and_fire", "sentiment"); print(data); print(data["train"][0])'

test: $(VENV)/installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --quiet

wordpress: $(VENV)/installed
	scripts/wordpress/serve.sh $(BIN)/python -m pytest --quiet tests/test_wordpress.py

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(VENV)/installed
	$(BIN)/python scripts/reference.py > docs/reference.md

benchmark: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable ".[benchmark]"
	$(BIN)/python -m spacy download xx_ent_wiki_sm
	for job in commands anonymise duplicates extract labels lexicon sentences baselines; do \
	    $(BIN)/python scripts/benchmarks/$$job.py --data $(DATA) || exit; done
	$(BIN)/python scripts/benchmarks/annotate.py

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[test,lint]"
	touch $@
