"""An input layer that is a fine-tuned Hugging Face encoder."""

from functools import lru_cache
from pathlib import Path
from typing import List, Optional

import torch
from allennlp.common.util import is_global_primary
from overrides import overrides
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from lstm_minus_allennlp.inputs.input_layer import CACHED_TYPES, InputLayer
from lstm_minus_allennlp.readers.batch import Batch
from lstm_minus_allennlp.readers.batching import group_by_length
from lstm_minus_allennlp.readers.vocabulary import normalize

FOLDER = "transformer"  # in the archive: the encoder's configuration and tokenizer
_MAX_PIECES_PER_WORD = 6
_MAX_PIECES_PER_CALL = 4096


@InputLayer.register("transformer")
class TransformerInput(InputLayer):
    """
    A word is the mean of its wordpieces' last states. A sentence longer than the encoder's window
    is encoded in several, cut between words. `model_name` is a hub name or a folder.
    """

    def __init__(
        self,
        model_name: str,
        serialization_dir: Optional[str] = None,
        train_embeddings: bool = False,
        dropout: float = 0.0,
    ) -> None:
        saved = Path(serialization_dir, FOLDER) if serialization_dir else None
        # Past training, the weights come from the archive and nothing is downloaded.
        archived = serialization_dir and Path(serialization_dir, "weights.th").exists()
        source = str(saved) if archived else model_name
        config = AutoConfig.from_pretrained(source, trust_remote_code=False)
        super().__init__(config.hidden_size, dropout)
        self._tokenizer = AutoTokenizer.from_pretrained(
            source, add_prefix_space=True, trust_remote_code=False
        )
        if archived:
            self.transformer = AutoModel.from_config(config, trust_remote_code=False)
        else:
            self.transformer = AutoModel.from_pretrained(source, trust_remote_code=False).train()
            if saved and is_global_primary():
                config.save_pretrained(saved)
                self._tokenizer.save_pretrained(saved)
        self.transformer.pooler = None
        self.transformer.get_input_embeddings().requires_grad_(train_embeddings)
        # Two positions are for the special tokens, and RoBERTa never uses two more.
        self._window = min(getattr(config, "max_position_embeddings", 512), 512) - 4
        self._pieces_of = lru_cache(CACHED_TYPES)(self._split)

    def _split(self, word: str) -> List[int]:
        pieces = self._tokenizer.encode(normalize(word[:100]), add_special_tokens=False)
        return pieces[:_MAX_PIECES_PER_WORD] or [self._tokenizer.unk_token_id]

    @overrides
    def embed(self, batch: Batch) -> Tensor:
        size, n = batch.mask.shape
        windows: List[List[int]] = []
        owners: List[List[int]] = []  # each piece's row of the result
        for index, field in enumerate(batch.fields):
            for position, word in enumerate(field.sentence.words, 1):
                pieces = self._pieces_of(word)
                if position == 1 or len(windows[-1]) + len(pieces) > self._window:
                    windows.append([])
                    owners.append([])
                windows[-1] += pieces
                owners[-1] += [index * n + position] * len(pieces)
        sums = torch.zeros(size * n, self.get_output_dim(), device=batch.device)
        counts = torch.zeros(size * n, device=batch.device)
        for group in group_by_length(list(map(len, windows)), _MAX_PIECES_PER_CALL):
            first, last = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
            ids = _pad([[first, *windows[i], last] for i in group], -1).to(batch.device)
            # Special tokens and padding go to row 0, which ROOT's vector replaces.
            rows = _pad([[0, *owners[i], 0] for i in group], 0).flatten().to(batch.device)
            padded = ids.masked_fill(ids < 0, self._tokenizer.pad_token_id)
            states = self.transformer(padded, attention_mask=(ids >= 0).long())[0]
            sums = sums.index_add(0, rows, states.flatten(0, 1).float())
            counts += torch.bincount(rows, minlength=size * n)
        return (sums / counts.clamp(min=1).unsqueeze(1)).view(size, n, -1)


def _pad(rows: List[List[int]], fill: int) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, fill)
