"""Importing this module registers every component with AllenNLP."""

import logging
import os
import sys
import warnings
from importlib.util import find_spec

from lstm_minus_allennlp.errors import ModelError, missing_extra

if not all(map(find_spec, ("torch", "onnx", "allennlp"))):
    raise missing_extra("this needs torch and AllenNLP", "train")

# Torch compiles a CPU kernel for each shape of batch, and its usual cache holds too few of them.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "20000")

_logger_class = logging.getLoggerClass()
with warnings.catch_warnings():  # AllenNLP's dependencies use much that torch has deprecated
    warnings.simplefilter("ignore")
    import allennlp.commands
    import allennlp.common.logging
    import allennlp.models
    import allennlp.training
if not issubclass(_logger_class, allennlp.common.logging.AllenNlpLogger):
    logging.setLoggerClass(_logger_class)  # AllenNLP's loggers have been made; the rest are not its

from lstm_minus_allennlp.data import data_loader, dataset_reader
from lstm_minus_allennlp.models import (
    augmented_lstm,
    graph_parser,
    loading,
    predictor,
    transition_parser,
    vetting,
)
from lstm_minus_allennlp.modules.decoders import decoder
from lstm_minus_allennlp.modules.encoders import bilstm, gru
from lstm_minus_allennlp.modules.inputs import subword, transformer, word_and_tag
from lstm_minus_allennlp.modules.losses import crf, cross_entropy, max_margin
from lstm_minus_allennlp.modules.scorers import (
    biaffine,
    bidirectional_attention,
    mlp,
    second_order,
    tanh_cube,
)
from lstm_minus_allennlp.modules.segments import average, lstm_minus
from lstm_minus_allennlp.training import (
    calibration,
    checkpointer,
    evaluator,
    optimizers,
    packaging,
    progress,
    review,
    run,
    schedulers,
    soap,
    trainer,
)

# `allennlp evaluate ... --include-package lstm_minus_allennlp` opens its archive unchecked, and
# calls no plugin before that; so this import is the one chance to look at it.
_is_named = any(x.rpartition("=")[2].partition(".")[0] == __package__ for x in sys.argv)
_is_allennlp = sys.argv[0].removesuffix("/__main__.py").rpartition("/")[2] == "allennlp"
if _is_allennlp and _is_named and sys.argv[1] in ("evaluate", "predict"):
    try:
        vetting.vet_command_line(sys.argv[1:])
    except ModelError as error:
        sys.exit(str(error))
