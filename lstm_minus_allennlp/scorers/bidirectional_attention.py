"""Cheng et al.'s (2016) bi-directional attention."""

from typing import Tuple

import torch
from overrides import overrides
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from lstm_minus_allennlp.decoders.decoder import FORBIDDEN
from lstm_minus_allennlp.numerics.activations import tanh
from lstm_minus_allennlp.numerics.dense import Dense
from lstm_minus_allennlp.numerics.dropout import Dropout
from lstm_minus_allennlp.numerics.indexing import reverse
from lstm_minus_allennlp.scorers.arc_scorer import ArcScorer, ArcScores, Encoding

_MAX_STORED_UNITS = 50_000_000  # beyond this, attention is computed again for its gradient


@ArcScorer.register("bidirectional_attention")
class BidirectionalAttentionScorer(ArcScorer):
    """
    Two recurrent queries, one in each direction, attend to the encoder's states. An arc scores the
    sum of their log-attentions. The label depends on the soft heads, not on the decoded one.
    """

    def __init__(
        self,
        embedding_dim: int,
        input_dim: int,
        num_labels: int,
        hidden_dim: int = 368,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.keys = Dense(input_dim, hidden_dim)
        self.forward_query = _Query(embedding_dim, input_dim, hidden_dim)
        self.backward_query = _Query(embedding_dim, input_dim, hidden_dim)
        self.label = Dense(2 * (input_dim + hidden_dim), num_labels)
        self.dropout = Dropout(dropout)

    @overrides
    def forward(self, encoding: Encoding) -> ArcScores:
        inputs, memory, lengths = encoding
        memory = self.dropout(memory.float())
        keys = self.keys(memory)
        padding = torch.arange(memory.size(1), device=memory.device) >= lengths.unsqueeze(1)
        attention, features = self.forward_query(inputs, memory, keys, padding)
        mirrored = self.backward_query(reverse(inputs, lengths), memory, keys, padding)
        attention = attention + reverse(mirrored[0], lengths)
        features = torch.cat([features, reverse(mirrored[1], lengths)], -1)
        labels = self.label(self.dropout(features))
        return ArcScores(attention.transpose(1, 2), lambda heads: labels, normalized=True)


class _Query(nn.Module):
    def __init__(self, embedding_dim: int, memory_dim: int, hidden_dim: int) -> None:
        super().__init__()
        # A GRU whose input is [x[t]; soft[t - 1]], split so that x is projected in one product.
        self.from_input = Dense(embedding_dim, 3 * hidden_dim)
        self.from_soft = Dense(memory_dim, 3 * hidden_dim)
        self.from_query = Dense(hidden_dim, 3 * hidden_dim)
        self.to_key = Dense(hidden_dim, hidden_dim)
        self.weight = nn.Parameter(torch.randn(hidden_dim) / hidden_dim**0.5)

    @overrides(check_signature=False)
    def forward(
        self, inputs: Tensor, memory: Tensor, keys: Tensor, padding: Tensor
    ) -> Tuple[Tensor, Tensor]:
        """Log-attention (batch, dependent, head), and each step's soft head and query."""
        query, soft = torch.zeros_like(keys[:, 0]), torch.zeros_like(memory[:, 0])
        too_large = torch.is_grad_enabled() and keys.numel() * keys.size(1) > _MAX_STORED_UNITS
        attentions, features = [], []
        for gates in self.from_input(inputs).unbind(1):
            reset, update, candidate = (gates + self.from_soft(soft)).chunk(3, -1)
            old_reset, old_update, old_candidate = self.from_query(query).chunk(3, -1)
            candidate = tanh(candidate + torch.sigmoid(reset + old_reset) * old_candidate)
            query = torch.lerp(candidate, query, torch.sigmoid(update + old_update))
            step = (self.to_key(query), memory, keys, padding)
            attention, soft = (
                checkpoint(self._attend, *step, use_reentrant=True)
                if too_large
                else self._attend(*step)
            )
            attentions.append(attention)
            features.append(torch.cat([soft, query], -1))
        return torch.stack(attentions, 1), torch.stack(features, 1)

    def _attend(
        self, wanted: Tensor, memory: Tensor, keys: Tensor, padding: Tensor
    ) -> Tuple[Tensor, Tensor]:
        with torch.autocast("cpu", enabled=False):
            scores = tanh(keys + wanted.unsqueeze(1)) @ self.weight
            attention = scores.masked_fill(padding, FORBIDDEN).log_softmax(-1)
            return attention, (attention.exp().unsqueeze(1) @ memory).squeeze(1)
