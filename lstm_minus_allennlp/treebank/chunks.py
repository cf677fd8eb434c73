"""Reading a file as chunks of whole lines, in bounded memory."""

import gzip
import io
import re
import sys
import zlib
from typing import Iterator, NamedTuple, TextIO

from lstm_minus_allennlp.errors import InputError

STDIN = "-"
MAX_LINE_CHARACTERS = 1_000_000
MAX_BLOCK_CHARACTERS = 10_000_000

_CONLL_CHARACTERS, _TEXT_CHARACTERS = 1_000_000, 100_000  # in a chunk: some 20,000 words
_OPENING_CHARACTERS = 5000
_THROUGH_LAST_BLANK_LINE = re.compile(r".*\n[^\S\n]*\n", re.DOTALL)
_THROUGH_LAST_LINE = re.compile(r".*\n", re.DOTALL)


class Chunk(NamedTuple):
    text: str
    source: str
    line: int
    opening: str = ""  # the start of the file, which shows its format


def read_chunks(
    path: str, encoding: str = "utf-8", format: str = "conll", smaller_by: int = 1
) -> Iterator[Chunk]:
    """Cut a file at blank lines or, if its format is "lines" or "words", at any line."""
    source = "<stdin>" if path == STDIN else path
    try:
        with _open(path, encoding) as stream:
            yield from _cut(stream, source, format, encoding, smaller_by)
    except (OSError, EOFError, LookupError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(source, None, f"cannot be read: {cause}") from None


def cut_text(text: str, source: str, format: str, smaller_by: int = 1) -> Iterator[Chunk]:
    return _cut(io.StringIO(text, newline=None), source, format, "utf-8", smaller_by)


def _cut(
    stream: TextIO, source: str, format: str, encoding: str, smaller_by: int
) -> Iterator[Chunk]:
    boundary = _THROUGH_LAST_BLANK_LINE if format in ("conll", "text") else _THROUGH_LAST_LINE
    size = (_CONLL_CHARACTERS if format == "conll" else _TEXT_CHARACTERS) // smaller_by
    line, pending, opening = 1, "", ""
    while text := stream.read(size):
        pending += text
        opening += text[: _OPENING_CHARACTERS - len(opening)]
        _check(Chunk(pending, source, line), encoding)
        if len(text) == size and (whole := boundary.match(pending)):
            yield Chunk(whole[0], source, line, opening)
            line += whole[0].count("\n")
            pending = pending[whole.end() :]
    if pending:
        yield Chunk(pending, source, line, opening)


def _open(path: str, encoding: str) -> TextIO:
    # Bad bytes are let through as surrogates so that the error can name their line.
    if path == STDIN:
        return open(sys.stdin.fileno(), encoding=encoding, errors="surrogateescape", closefd=False)
    if path.lower().endswith(".gz"):
        return gzip.open(path, "rt", encoding=encoding, errors="surrogateescape")
    return open(path, encoding=encoding, errors="surrogateescape")


def _check(chunk: Chunk, encoding: str) -> None:
    text = chunk.text

    def error_at(position: int, cause: str) -> InputError:
        return InputError(chunk.source, chunk.line + text.count("\n", 0, position), cause)

    start = 0
    while len(text) - start > MAX_LINE_CHARACTERS:
        end = text.rfind("\n", start, start + MAX_LINE_CHARACTERS + 1)
        if end < 0:
            raise error_at(start, f"the line is over {MAX_LINE_CHARACTERS:,} characters long")
        start = end + 1
    if len(text) > MAX_BLOCK_CHARACTERS:
        cause = f"no blank line within {MAX_BLOCK_CHARACTERS:,} characters"
        raise error_at(0, f"{cause}; if each line is a sentence, use `--format lines`")
    bad = text.find("\0")
    try:
        (text if bad < 0 else text[:bad]).encode()
    except UnicodeEncodeError as error:
        bad = error.start
    if bad >= 0:
        raise error_at(
            bad,
            f"the file is not {encoding.upper()} text; name its encoding with --encoding, "
            "or with the dataset reader's `encoding` option",
        )
