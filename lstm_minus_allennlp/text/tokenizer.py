"""Cutting text into words with spaCy's rules, and losing none of it."""

from functools import lru_cache
from typing import List, NamedTuple, Optional, Sequence, Tuple

import regex
import spacy

from lstm_minus_allennlp.errors import ModelError
from lstm_minus_allennlp.text.english import follow_ewt
from lstm_minus_allennlp.treebank.sentence import BLANK, ID, NUMBERS, WIDTH, Sentence, check_length

_CACHED_STRINGS = 50_000
_MAX_TOKENIZED_CHARACTERS = 300  # spaCy's rules are quadratic; anything longer is one word
_NO_SPACE = "SpaceAfter=No"


class Unit(NamedTuple):
    """A string between spaces, and the words in it."""

    text: str
    cells: List[str]
    multiword_tokens: Sequence[Tuple[int, int, str]] = ()  # first word, words, rest of the line


class Tokenizer:
    """`language` is a spaCy language code, or None for text whose words are already split."""

    def __init__(self, language: Optional[str]) -> None:
        self._language = language
        self._rules = _load_rules(language) if language else None
        self._unit = lru_cache(_CACHED_STRINGS)(self._tokenize)

    def __call__(self, text: str) -> List[Unit]:
        return list(map(self._unit, text.split()))

    def _tokenize(self, text: str) -> Unit:
        english = self._language == "en"
        if (
            self._rules is None
            or (english and text.isalpha() and text not in self._rules.rules)
            or len(text) > _MAX_TOKENIZED_CHARACTERS
        ):
            return Unit(text, _row(text, BLANK))
        if len(self._rules.vocab) > _CACHED_STRINGS:  # spaCy remembers every word it has seen
            self._rules = _load_rules(self._language)
        pieces = _whole_characters(text, [token.idx for token in self._rules(text)])
        tokens = follow_ewt(pieces) if english else [(piece,) for piece in pieces]
        cells: List[str] = []
        multiword_tokens = []
        for number, words in enumerate(tokens, 1):
            misc = BLANK if number == len(tokens) else _NO_SPACE
            if len(words) > 1:
                line = "\t".join(_row("".join(words), misc)[1:])
                multiword_tokens.append((len(cells) // WIDTH, len(words), line))
            for word in words:
                cells += _row(word, misc if len(words) == 1 else BLANK)
        return Unit(text, cells, multiword_tokens)


def build_sentence(units: Sequence[Unit], source: str, line: int, comments: str = "") -> Sentence:
    cells: List[str] = []
    ranges = []
    for unit in units:
        for offset, words, rest in unit.multiword_tokens:
            before = len(cells) // WIDTH + offset
            ranges.append((before, f"{before + 1}-{before + words}\t{rest}"))
        cells += unit.cells
    check_length(len(cells) // WIDTH, source, line)
    cells[ID::WIDTH] = NUMBERS[1 : len(cells) // WIDTH + 1]
    comments += f"# text = {' '.join([unit.text for unit in units])}\n"
    return Sentence(cells, comments, ranges, source, line, on_one_line=True)


def _whole_characters(text: str, starts: List[int]) -> List[str]:
    """Cut at `starts`, but not within what shows as one character, as spaCy does with emoji."""
    if not text.isascii():
        starts = sorted({x.start() for x in regex.finditer(r"\X", text)}.intersection(starts))
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)])]


def _row(word: str, misc: str) -> List[str]:
    return [BLANK, word, BLANK, BLANK, BLANK, BLANK, BLANK, BLANK, BLANK, misc]


def _load_rules(language: Optional[str]) -> spacy.tokenizer.Tokenizer:
    try:
        rules = spacy.blank(language).tokenizer if language and language.isalpha() else None
    except ImportError:
        rules = None
    # The others need a model or a dictionary, or cut text into single characters.
    if type(rules) is not spacy.tokenizer.Tokenizer:
        raise ModelError(
            f"spaCy has no rule-based tokenizer for the language {language!r}; split the words "
            "yourself, and give them as CoNLL-U, as lists, or with `--format words`"
        )
    return rules
