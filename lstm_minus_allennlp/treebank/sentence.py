"""A sentence, held as the CoNLL cells it was read from."""

from dataclasses import dataclass, replace
from typing import Any, Dict, List, Mapping, Optional, Sequence, Tuple

from lstm_minus_allennlp.errors import InputError

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
WIDTH = 10
BLANK = "_"
TAG_COLUMNS = {"upos": UPOS, "xpos": XPOS}
MALT_COLUMNS = (FORM, XPOS, HEAD, DEPREL)
MAX_WORDS = 2000
NUMBERS = [str(number) for number in range(MAX_WORDS + 1)]


@dataclass
class Sentence:
    """The words of one sentence, with their tags and tree where those are known."""

    cells: List[str]  # ten for each word
    comments: str = ""  # the lines before the first word, with their line breaks
    other_lines: Sequence[Tuple[int, str]] = ()  # ranges and empty nodes, by words before them
    source: str = "<input>"
    line: int = 1  # of the first line after the comments
    malt: bool = False
    on_one_line: bool = False  # made from text, so its words have no lines of their own

    @classmethod
    def from_words(
        cls,
        words: Sequence[str],
        upos: Optional[Sequence[str]] = None,
        xpos: Optional[Sequence[str]] = None,
        heads: Optional[Sequence[Optional[int]]] = None,
        labels: Optional[Sequence[Optional[str]]] = None,
        source: str = "<input>",
        line: int = 1,
    ) -> "Sentence":
        """A sentence of these words. Heads and labels may be None where they are not known."""
        if not isinstance(words, (list, tuple)):
            raise InputError(source, line, "the words must be a list of strings")
        check_length(len(words), source, line)
        cells = [BLANK] * (WIDTH * len(words))
        cells[ID::WIDTH] = NUMBERS[1 : len(words) + 1]
        numbers = None if heads is None else [BLANK if x is None else str(x) for x in heads]
        for name, column, values in (
            ("word", FORM, words),
            ("tag", UPOS, upos),
            ("tag", XPOS, xpos),
            ("head", HEAD, numbers),
            ("label", DEPREL, labels and [label or BLANK for label in labels]),
        ):
            if values is None:
                continue
            if not isinstance(values, (list, tuple)) or len(values) != len(words):
                raise InputError(source, line, f"expected a list of {len(words)} {name}s")
            if not _fit_in_cells(values):
                cause = f"each {name} must be a non-empty string with no tab or line break"
                raise InputError(source, line, cause)
            cells[column::WIDTH] = values
        return cls(cells, source=source, line=line, on_one_line=True)

    def __len__(self) -> int:
        return len(self.cells) // WIDTH

    def column(self, index: int) -> List[str]:
        return self.cells[index::WIDTH]

    def values(self, index: int) -> List[str]:
        """A column of tags or labels, without the stray spaces that editing leaves."""
        return [cell.strip() or BLANK for cell in self.column(index)]

    @property
    def words(self) -> List[str]:
        return self.column(FORM)

    @property
    def upos(self) -> List[str]:
        return self.values(UPOS)

    @property
    def xpos(self) -> List[str]:
        return self.values(XPOS)

    @property
    def labels(self) -> List[str]:
        return self.values(DEPREL)

    @property
    def heads(self) -> List[Optional[int]]:
        """Each word's head, counted from 1; 0 is the root, and None is a head not given."""
        heads: List[Optional[int]] = []
        for word, cell in enumerate(self.values(HEAD), 1):
            if cell != BLANK and not (cell.isdecimal() and len(cell) < 10):
                raise self.error(word, f"HEAD is {cell[:20]!r}, which is not a word number")
            heads.append(None if cell == BLANK else int(cell))
        return heads

    @property
    def text(self) -> str:
        return self.comment("text") or " ".join(self.words)

    @property
    def head_probabilities(self) -> List[Optional[float]]:
        return self._misc_numbers("HeadProb")

    @property
    def label_probabilities(self) -> List[Optional[float]]:
        return self._misc_numbers("LabelProb")

    @property
    def tree_probability(self) -> Optional[float]:
        return _number(self.comment("tree_prob"))

    @property
    def score(self) -> Optional[float]:
        return _number(self.comment("tree_score"))

    @property
    def starts_paragraph(self) -> bool:
        return "# newpar" in self.comments or "# newdoc" in self.comments

    @property
    def name(self) -> str:
        identifier = self.comment("sent_id")
        return f"sentence {identifier}" if identifier else "the sentence"

    def comment(self, key: str) -> Optional[str]:
        """The value of the comment `# key = value`."""
        for line in self.comments.split("\n"):
            if _comment_key(line) == key:
                return line.partition("=")[2].strip()
        return None

    def with_comment(self, key: str, value: str) -> "Sentence":
        lines = self.comments.split("\n")[:-1]
        keys = [_comment_key(line) for line in lines]
        position = keys.index(key) if key in keys else len(lines)
        lines[position : position + 1] = [f"# {key} = {value}"]
        return replace(self, comments="\n".join(lines) + "\n")

    def with_columns(self, columns: Mapping[int, Sequence[str]]) -> "Sentence":
        copy = Sentence(**vars(self))
        copy.cells = self.cells.copy()
        for index, values in columns.items():
            copy.cells[index::WIDTH] = values
        return copy

    def error(self, word: int, cause: str) -> InputError:
        """An error at the line of `word`, counted from 1."""
        return InputError(self.source, self.line_of(word), cause)

    def line_of(self, word: int) -> int:
        if self.on_one_line:
            return self.line
        return self.line + word - 1 + sum(before < word for before, _ in self.other_lines)

    def to_conllu(self) -> str:
        lines = list(map("\t".join, zip(*[iter(self.cells)] * WIDTH)))
        for position, line in reversed(self.other_lines):
            lines.insert(position, line)
        lines.append("\n")
        return self.comments + "\n".join(lines)

    def to_source_format(self) -> str:
        """Malt-TAB for a sentence read from Malt-TAB; otherwise ten columns."""
        if not self.malt:
            return self.to_conllu()
        lines = map("\t".join, zip(*map(self.column, MALT_COLUMNS)))
        return "\n".join([*lines, "\n"])

    def to_json(self) -> Dict[str, Any]:
        return {key: getattr(self, key) for key in ("words", "upos", "xpos", "heads", "labels")}

    def _misc_numbers(self, key: str) -> List[Optional[float]]:
        entries = (dict(x.partition("=")[::2] for x in m.split("|")) for m in self.column(MISC))
        return [_number(entry.get(key)) for entry in entries]

    def _repr_html_(self) -> str:
        from lstm_minus_allennlp.drawing.svg import draw_svg

        return draw_svg(self)


def check_length(words: int, source: str, line: int) -> None:
    if words > MAX_WORDS:
        cause = f"the sentence has {words:,} words; the limit is {MAX_WORDS:,}"
        raise InputError(source, line, cause)


def _fit_in_cells(values: Sequence[str]) -> bool:
    try:
        joined = "".join(values)
    except TypeError:
        return False
    return all(values) and not ("\t" in joined or "\n" in joined or "\r" in joined)


def _comment_key(line: str) -> str:
    return line[1:].partition("=")[0].strip()


def _number(text: Optional[str]) -> Optional[float]:
    try:
        return float(text or "")
    except ValueError:
        return None
