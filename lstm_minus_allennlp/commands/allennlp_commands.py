"""AllenNLP's own commands, which here also take built-in configs and models by name."""

import sys
from typing import List

from lstm_minus_allennlp.errors import ModelError
from lstm_minus_allennlp.resources import find_config, find_model

COMMANDS = {
    "train": "train a model",
    "evaluate": "score a model on a treebank",
    "predict": "run a model's predictor",
    "find-lr": "find a learning rate",
    "build-vocab": "build a vocabulary",
    "count-instances": "count the training sentences",
    "print-results": "tabulate the results of runs",
    "diff": "compare two models' weights",
}


def run(arguments: List[str]) -> None:
    import lstm_minus_allennlp.plugin  # noqa: F401, I001  # first: it explains a missing AllenNLP
    from allennlp.__main__ import run as run_allennlp
    from allennlp.common.checks import ConfigurationError

    command, *rest = arguments
    if rest:
        rest[0] = (find_model if command in ("evaluate", "predict") else find_config)(rest[0])
    if command == "train":  # distributed workers start afresh, and import what this names
        rest += ["--include-package", "lstm_minus_allennlp"]
    sys.argv[1:] = [command, *rest]
    try:
        run_allennlp()
    except ConfigurationError as error:
        raise ModelError(str(error)) from None
