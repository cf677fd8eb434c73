"""Tags, features and lemma edits, predicted jointly with the tree."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from allennlp.data import Vocabulary
from overrides import overrides
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from lstm_minus_allennlp.data.batch import GoldBatch
from lstm_minus_allennlp.data.vocabulary import namespace
from lstm_minus_allennlp.modules.dense import Dense
from lstm_minus_allennlp.modules.heads.head import Column, Head
from lstm_minus_allennlp.modules.trunk import Encoding, Trunk
from lstm_minus_allennlp.text.vocabulary import classes_of
from lstm_minus_allennlp.treebank.trees import UNKNOWN

_LEMMA_EXAMPLES = 20  # of each word, in a pass through the data


class Tagger(Head):
    """
    A softmax for UPOS and one for XPOS, if the training data fills them: over the encoder's states
    or, with `first_layer`, those of its first layer, which leaves the others to the tree.
    """

    columns: Sequence[str] = ("upos", "xpos")

    def __init__(
        self, vocab: Vocabulary, trunk: Trunk, loss_weight: float = 1.0, first_layer: bool = False
    ) -> None:
        super().__init__()
        if first_layer:
            trunk.require_layers("first_layer")
        self._first_layer, self._loss_weight = first_layer, loss_weight
        self._classes = {name: namespace(vocab, classes_of(name)) for name in self.columns}
        sizes = {name: self._count_classes(name) for name in self.columns}
        self.outputs = nn.ModuleDict(
            {name: Dense(self._input_dim(trunk), size) for name, size in sizes.items() if size}
        )

    def _count_classes(self, name: str) -> int:
        return self._classes[name].size

    def _input_dim(self, trunk: Trunk) -> int:
        return trunk.output_dim

    def _studied(self, name: str, batch: GoldBatch) -> np.ndarray | bool:
        """The words that count in a column's loss."""
        return True

    def _sources(self, encoding: Encoding) -> list[Tensor]:
        layer = encoding.first_layer
        return [layer.outputs if layer and self._first_layer else encoding.states]

    @overrides
    def forward(self, encoding: Encoding) -> dict[str, Column]:
        sources = [x.reshape(-1, x.size(2)) for x in self._sources(encoding)]

        def scores(output: nn.Module, places: Tensor) -> Tensor:
            return output(torch.cat([x.index_select(0, places) for x in sources], 1))

        return {name: partial(scores, output) for name, output in self.outputs.items()}

    @overrides
    def loss(self, encoding: Encoding, batch: GoldBatch) -> Tensor:
        total = encoding.states.new_zeros(())
        for name, scores in self(encoding).items():
            gold = (text for field in batch.fields for text in field.classes(name))
            targets = self._classes[name].index(gold, UNKNOWN)
            known = (targets != UNKNOWN) & (targets < self._count_classes(name))
            known &= self._studied(name, batch)
            logits, targets = scores(batch.tensor(batch.runs.places[known])), targets[known]
            total = total + cross_entropy(logits, batch.tensor(targets), reduction="sum")
        return self._loss_weight * total


class Morphology(Tagger):
    """
    The same for whole bundles of features and for the `max_edits` commonest lemma edits. They
    depend on spelling, so they read the word's own vector too.
    """

    columns = ("feats", "lemma")

    def __init__(
        self,
        vocab: Vocabulary,
        trunk: Trunk,
        loss_weight: float = 1.0,
        first_layer: bool = False,
        max_edits: int = 300,
    ) -> None:
        self._max_edits = max_edits
        super().__init__(vocab, trunk, loss_weight, first_layer)

    @overrides
    def _count_classes(self, name: str) -> int:
        size = super()._count_classes(name)
        return min(size, self._max_edits) if name == "lemma" else size

    @overrides
    def _input_dim(self, trunk: Trunk) -> int:
        return trunk.output_dim + trunk.embedding_dim

    @overrides
    def _studied(self, name: str, batch: GoldBatch) -> np.ndarray | bool:
        # This is the widest layer, and common words' lemmas come mostly from the lexicon.
        if name != "lemma" or not self.training:
            return True
        counts = batch.training_counts()
        return torch.rand(len(counts)).numpy() * counts < _LEMMA_EXAMPLES

    @overrides
    def _sources(self, encoding: Encoding) -> list[Tensor]:
        return [*super()._sources(encoding), encoding.inputs]
