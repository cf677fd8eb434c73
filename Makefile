PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Python 3.10 takes AllenNLP's own pins; later versions take current dependencies.
STACK = $(shell $(PYTHON) -c 'import sys; print("stock" if sys.version_info < (3, 11) else "current")')
DEMO = out/demo

.PHONY: demo test check

demo: $(VENV)/.installed
	@echo "Training the paper's model on ten Chinese sentences (log: $(DEMO)/out.log)"
	@$(BIN)/allennlp train training_configs/ctb5.jsonnet -s $(DEMO) --force \
		--include-package lstm_minus_allennlp --overrides \
		'{"train_data_path": "fixtures/zh/train.conll", "validation_data_path": "fixtures/zh/dev.conll", "trainer.num_epochs": 40}' \
		> $(VENV)/demo.log 2>&1 || { tail -n 30 $(VENV)/demo.log; exit 1; }
	ALLENNLP_LOG_LEVEL=WARNING $(BIN)/lstm-minus evaluate $(DEMO)/model.tar.gz fixtures/zh/dev.conll
	$(BIN)/lstm-minus parse $(DEMO)/model.tar.gz fixtures/zh/dev.conll
	echo "The ferry didn't leave until noon." | $(BIN)/lstm-minus parse en_ewt --text -o $(DEMO)/text.conllu
	$(BIN)/lstm-minus draw $(DEMO)/text.conllu

test: $(VENV)/.installed
	$(BIN)/pytest -q -n 2

check: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(VENV)/.installed: setup.py locks/$(STACK).txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -c locks/$(STACK).txt -e '.[dask,test]'
	$(BIN)/pip install -q --no-deps allennlp==2.10.1
	touch $@
