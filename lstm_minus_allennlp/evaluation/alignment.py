"""Pairing a gold file's sentences with a parser's output."""

from itertools import zip_longest
from typing import Iterator, NamedTuple

from lstm_minus_allennlp.errors import InputError
from lstm_minus_allennlp.treebank.conll import read_treebank
from lstm_minus_allennlp.treebank.sentence import Sentence
from lstm_minus_allennlp.treebank.trees import Tree, read_arcs, read_tree

_ADVICE = "for files that are split differently, use the official `udeval`"


class Pair(NamedTuple):
    sentence: Sentence  # the gold one
    gold: Tree
    system: Tree  # not always a tree: some parsers give cycles
    system_sentence: Sentence


def align(gold_path: str, system_path: str, encoding: str = "utf-8") -> Iterator[Pair]:
    """Yield the sentences side by side, and refuse the files at the first difference in words."""
    golds, systems = (filter(len, read_treebank(x, encoding)) for x in (gold_path, system_path))
    empty = True
    for gold, system in zip_longest(golds, systems):
        if gold is None or system is None:
            shorter = gold_path if gold is None else system_path
            raise (gold or system).error(1, f"{shorter} ends before this sentence; {_ADVICE}")
        if gold.words != system.words:
            raise _difference(gold, system)
        empty = False
        yield Pair(gold, read_tree(gold), read_arcs(system), system)
    if empty:
        raise InputError(gold_path, 1, "the file has no sentences")


def _difference(gold: Sentence, system: Sentence) -> InputError:
    pairs = enumerate(zip_longest(gold.words, system.words), 1)
    word, both = next((word, both) for word, both in pairs if both[0] != both[1])
    wanted, found = ("the sentence's end" if form is None else repr(form) for form in both)
    place = f"{gold.source}:{gold.line_of(word)}"
    return system.error(word, f"found {found} where {place} has {wanted}; {_ADVICE}")
