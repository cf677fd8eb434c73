"""From chunks of plain text to sentences."""

import unicodedata
from bisect import bisect_right
from itertools import accumulate, chain, groupby
from typing import Callable, List, NamedTuple, Sequence

from lstm_minus_allennlp.text.tokenizer import Tokenizer, Unit, build_sentence
from lstm_minus_allennlp.treebank.chunks import Chunk
from lstm_minus_allennlp.treebank.conll import BOM
from lstm_minus_allennlp.treebank.sentence import WIDTH, Sentence

# Maps runs of words to the words, counted from 0, that end sentences.
EndFinder = Callable[[Sequence[Sentence]], List[List[int]]]


class _Paragraph(NamedTuple):
    units: List[Unit]
    first_line: int
    line_ends: List[int]  # the number of units up to the end of each line


def split_lines(chunk: Chunk, tokenizer: Tokenizer) -> List[Sentence]:
    """One sentence for each line that is not blank."""
    lines = enumerate(map(tokenizer, _lines(chunk)), chunk.line)
    return [build_sentence(units, chunk.source, number) for number, units in lines if units]


def split_paragraphs(
    chunks: Sequence[Chunk], tokenizer: Tokenizer, find_ends: EndFinder
) -> List[List[Sentence]]:
    """Each chunk's sentences. A blank line ends one; otherwise `find_ends` decides."""
    by_chunk = [_paragraphs(chunk, tokenizer) for chunk in chunks]
    ends = iter(find_ends([_run(x.units) for x in chain.from_iterable(by_chunk)]))
    return [
        [x for paragraph in paragraphs for x in _cut(paragraph, next(ends), chunk.source)]
        for chunk, paragraphs in zip(chunks, by_chunk)
    ]


def _lines(chunk: Chunk) -> List[str]:
    return unicodedata.normalize("NFC", chunk.text.removeprefix(BOM)).split("\n")


def _paragraphs(chunk: Chunk, tokenizer: Tokenizer) -> List[_Paragraph]:
    paragraphs, number = [], chunk.line
    for filled, group in groupby(map(tokenizer, _lines(chunk)), bool):
        lines = list(group)
        if filled:
            units = list(chain.from_iterable(lines))
            paragraphs.append(_Paragraph(units, number, list(accumulate(map(len, lines)))))
        number += len(lines)
    return paragraphs


def _run(units: List[Unit]) -> Sentence:
    cells: List[str] = []
    for unit in units:
        cells += unit.cells
    return Sentence(cells)


def _cut(paragraph: _Paragraph, last_words: List[int], source: str) -> List[Sentence]:
    units = paragraph.units
    # A sentence ends only at a space: the next one after its last word.
    word_ends = list(accumulate([len(unit.cells) // WIDTH for unit in units]))
    ends = {bisect_right(word_ends, word) + 1 for word in last_words}
    sentences, start = [], 0
    for end in sorted(ends | {len(units)}):
        line = paragraph.first_line + bisect_right(paragraph.line_ends, start)
        comments = "" if start else "# newpar\n"
        sentences.append(build_sentence(units[start:end], source, line, comments))
        start = end
    return sentences
