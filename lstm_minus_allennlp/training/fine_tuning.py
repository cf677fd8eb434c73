"""Going on from a trained model, with the new data's words and classes added."""

import tempfile
from copy import deepcopy
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from allennlp.common import Lazy, Params
from allennlp.common.params import with_overrides
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model
from torch import Tensor, nn

from lstm_minus_allennlp.data.dataset_reader import FIELD
from lstm_minus_allennlp.errors import ModelError
from lstm_minus_allennlp.models.archived_model import files_beside_weights
from lstm_minus_allennlp.models.transition_parser import TransitionParser
from lstm_minus_allennlp.models.vetting import vetted_model
from lstm_minus_allennlp.modules.inputs.subword import SubwordInput
from lstm_minus_allennlp.parsing.archive import (
    FORMAT_VERSION,
    TOKENIZER,
    Archive,
    blaming,
)
from lstm_minus_allennlp.parsing.batch import batches
from lstm_minus_allennlp.parsing.decoding import Decoding
from lstm_minus_allennlp.parsing.loading import load_pipeline
from lstm_minus_allennlp.resources import archive_path, built_in_for
from lstm_minus_allennlp.text import vocabulary as names
from lstm_minus_allennlp.treebank.sentence import BLANK, DEPREL
from lstm_minus_allennlp.treebank.trees import UNKNOWN

_EPOCHS, _MIN_BATCHES = 15, 20
_SAMPLE, _LONGEST = 200, 200  # the sentences on which the first model is tried, and their words
_NEW_EDITS = 100
_EDIT_ROWS = "morphology.outputs.lemma.bias"
Entries = dict[str, list[str]]  # by namespace


class FirstModel:
    def __init__(self, name: str) -> None:
        self.path = archive_path(name)
        with blaming(name):
            self._archive = Archive.read(self.path.read_bytes())
            self._settings = vetted_model(self._archive.config["model"])
            self._weights = self._archive.weights()

    def config_from(self, config: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
        """
        This model, with `config`'s data and trainer at a lower rate and for fewer steps. The
        user's `changes` come last.
        """
        config, reader = deepcopy(config), self._archive.reader
        model = {**deepcopy(self._settings), "format_version": FORMAT_VERSION}
        model["scoring_rule"] = config.get("model", {}).get("scoring_rule", "ud")
        if _EDIT_ROWS in self._weights:
            model["morphology"]["max_edits"] = len(self._weights[_EDIT_ROWS]) + _NEW_EDITS
        config.update(type="treebank", model=model, start_from=str(self.path))
        config["vocabulary"] = {**config.get("vocabulary", {}), **self._archive.special_tokens}
        config["dataset_reader"].setdefault("language", reader.get("language"))
        config["dataset_reader"]["tag_column"] = reader.get("tag_column", "upos")
        loader, trainer = config["data_loader"], config["trainer"]
        loader.update({"min_batches": _MIN_BATCHES} if "min_batches" in loader else {})
        trainer["num_epochs"] = min(trainer.get("num_epochs", _EPOCHS), _EPOCHS)
        # A model that is nearly right forgets more than it gains at a high rate.
        share = self._share_wrong(with_overrides(config, changes)) ** 1.5 / 2
        optimizer = trainer.get("optimizer", {})
        if optimizer.get("type") == "soap":  # on a few sentences, a gentler AdamW learns more
            optimizer.update(block=0, embedding_scale=1)
            share *= 2 / 3
        for options in optimizer, *(x for _, x in optimizer.get("parameter_groups", ())):
            if "lr" in options:
                options["lr"] = float(f"{options['lr'] * share:.2g}")
        return with_overrides(config, changes)

    def extended_vocabulary(self, new: Vocabulary) -> Vocabulary:
        """The old entries in their places, and then the new ones."""
        kept, added = dict(self._entries), _entries(new)
        relearned = {x.rpartition("\t")[0] for x in added.get(names.LEMMA_LEXICON, ())}
        lexicon = kept.get(names.LEMMA_LEXICON, ())
        kept[names.LEMMA_LEXICON] = [x for x in lexicon if x.rpartition("\t")[0] not in relearned]
        for name in {names.ROOT_LABELS, names.WORD_LABELS} - kept.keys():
            added.pop(name, None)  # with no such list, every label is allowed
        return self._vocabulary(kept, added)

    def grown(self, model: Lazy[Model], vocab: Vocabulary) -> Model:
        """A model for the extended vocabulary, which starts with the old weights."""
        with tempfile.TemporaryDirectory() as folder:
            self._archive.unpack(Path(folder))
            build = partial(model.construct, serialization_dir=folder)
            self._check_sizes(build(vocab=self._vocabulary(self._entries)))
            built, files = build(vocab=vocab), files_beside_weights(Path(folder))
        built.files = {name: x for name, x in files.items() if not name.startswith("vocabulary/")}
        lender = built_in_for(self._archive.reader.get("language") or "")
        if lender and TOKENIZER not in files:
            built.files[TOKENIZER] = Archive.read(lender.read_bytes()).files[TOKENIZER]
        state, modules = built.state_dict(), dict(built.named_modules())
        for name in state.keys() & self._weights.keys():
            state[name] = self._grown(name, state[name], modules)
        built.load_state_dict(state)
        return built

    def _share_wrong(self, config: dict[str, Any]) -> float:
        """Of the new data's labelled arcs; in coarse steps, so that `--recover` finds the same."""
        if config.get("train_data_path") is None:
            return 1.0
        reader = DatasetReader.from_params(Params(config["dataset_reader"]))
        instances = islice(reader.read(config["train_data_path"]), _SAMPLE)
        fields = [x[FIELD] for x in instances if 0 < len(x[FIELD]) <= _LONGEST]
        sentences = [field.sentence for field in fields if field.tree]  # which checks the tree
        network = load_pipeline(self.path.read_bytes(), str(self.path)).network
        decode, wrong = Decoding(network), []
        for _, batch in batches(sentences, reader.tag_column):
            found = next(decode(batch, network.score(batch)))
            heads, labels = batch.unpad(batch.given_heads()), np.array(batch.values(DEPREL), object)
            differs = batch.unpad(found.heads) != heads
            differs |= (found.labels != labels) & (labels != BLANK)
            wrong += differs[heads != UNKNOWN].tolist()
        return max(round(20 * sum(wrong) / len(wrong)) / 20, 0.1) if wrong else 1.0

    @cached_property
    def _entries(self) -> Entries:
        with tempfile.TemporaryDirectory() as folder:
            files = {k: x for k, x in self._archive.files.items() if k.startswith("vocabulary/")}
            Archive(files, self._archive.config).unpack(Path(folder))
            old = Vocabulary.from_files(Path(folder, "vocabulary"), **self._archive.special_tokens)
        entries = _entries(old)
        if _EDIT_ROWS in self._weights:  # edits with no weights would take the new ones' places
            del entries[names.LEMMA_EDITS][len(self._weights[_EDIT_ROWS]) :]
        return entries

    def _vocabulary(self, *parts: Entries) -> Vocabulary:
        vocab = Vocabulary(**self._archive.special_tokens)
        for name, texts in (item for part in parts for item in part.items()):
            for text in texts:
                vocab.add_token_to_namespace(text, name)
        return vocab

    def _check_sizes(self, ungrown: Model) -> None:
        """Only the vocabulary may make a layer grow."""
        for name, fresh in ungrown.state_dict().items():
            if name in self._weights and fresh.shape != self._weights[name].shape:
                if not _awaits_vectors(name, fresh):
                    raise ModelError(f"{self.path}: its {name} does not fit the config's model")

    def _grown(self, name: str, fresh: Tensor, modules: dict[str, nn.Module]) -> Tensor:
        """New words start as the unknown word, and new classes as the mean of the old."""
        saved = torch.tensor(self._weights[name])
        if saved.shape == fresh.shape or _awaits_vectors(name, fresh):
            return saved
        module, owner = (modules[".".join(name.split(".")[:-up])] for up in (1, 2))
        axis = [a == b for a, b in zip(saved.shape, fresh.shape)].index(False)
        places, added = torch.arange(saved.size(axis)), fresh.size(axis) - saved.size(axis)
        if isinstance(owner, SubwordInput):  # the words, then the hashed buckets
            places[len(self._entries[names.WORDS]) :] += added
        elif isinstance(owner, TransitionParser):  # SHIFT, each LEFT, then each RIGHT
            places[1 + len(self._entries[names.LABELS]) :] += added // 2
        is_table = isinstance(module, (nn.Embedding, nn.EmbeddingBag))
        start = saved[names.UNKNOWN_ID] if is_table else saved.mean(axis, keepdim=True)
        return start.expand(fresh.shape).index_copy(axis, places, saved)


def _awaits_vectors(name: str, fresh: Tensor) -> bool:
    """Built without their file, word vectors have width 1 until weights are loaded."""
    return ".vectors." in name and fresh.shape[1:] == (1,)


def _entries(vocab: Vocabulary) -> Entries:
    lists = {name: vocab.get_index_to_token_vocabulary(name) for name in vocab.get_namespaces()}
    return {name: list(entries.values()) for name, entries in lists.items()}
