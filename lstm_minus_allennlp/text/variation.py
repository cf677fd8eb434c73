"""Treebank sentences as running text, varied in the ways that people write."""

import re
from collections.abc import Sequence
from copy import copy
from random import Random
from typing import NamedTuple

from lstm_minus_allennlp.text.gaps import BREAK, CJK, GLUED, SPACE, UNSPACED, line_gaps
from lstm_minus_allennlp.text.spacing import plausible_gaps, word_gaps
from lstm_minus_allennlp.treebank.sentence import DEPREL, FORM, HEAD, UPOS, Sentence

_IS_CJK = re.compile(f"[{CJK}]").match
_IS_STOP = re.compile(r"[.!?…。！？؟۔।॥։።]+").fullmatch
_IS_ABBREVIATION = re.compile(r"([^\W\d]{1,5}\.)+").fullmatch
_QUOTES = ('""', '""', '""', "“”", "“”", "“”", "‘’", "''", "«»", "„“")
_CJK_QUOTES = ("“”", "“”", "「」", "「」", "「」", "『』", '""')
_QUOTATION_MARKS = frozenset("".join(_QUOTES + _CJK_QUOTES)) - set("'’")
_FULL_WIDTH = {"?": "？", "!": "！", ",": "，", ":": "：", ".": "。"}
_WRITTEN = {SPACE: " ", GLUED: "", BREAK: "\n"}
_EMOJI = ("😀", "👍🏽", "❤\ufe0f", "🎉", "😂", "🙏")
_CLAUSE_ENDS = ("AUX", "VERB", "PART")
_NOUNS, _LINKS = ("NOUN", "PROPN"), ("ADP", "CCONJ", "SCONJ", "PART")


class Run(NamedTuple):
    words: list[str]
    gaps: list[int]  # after each word
    ends: list[bool]  # whether a sentence ends with it


def vary(sentences: Sequence[Sentence], random: Random) -> Run:
    """The sentences as one paragraph: half of the time as they stand, else varied."""
    pieces = [Piece(sentence) for sentence in sentences if len(sentence)]
    if random.random() < 0.5:
        return join(pieces, random)
    return Variation(random).apply(pieces)


class Piece:
    """A sentence that is being varied: its words or, with `tokens`, its tokens."""

    def __init__(self, sentence: Sentence, tokens: bool = False) -> None:
        self.sentence = sentence
        self.words, self.tags = sentence.column(FORM), sentence.column(UPOS)
        self.gaps = word_gaps(sentence)
        for first, last, form, _ in reversed(sentence.multiword_tokens) if tokens else ():
            if 0 < first < last <= len(self.words):
                self.words[first - 1 : last] = [form]
                del self.tags[first:last], self.gaps[first - 1 : last - 1]
        self.cjk = any(map(_IS_CJK, self.words[:2] + self.words[-2:]))
        self.space = GLUED if self.cjk else SPACE

    @property
    def has_stop(self) -> bool:
        return len(self.words) > 1 and bool(_IS_STOP(self.words[-1]))

    def insert(self, place: int, words: list[str], before: int, within: Sequence[int] = ()) -> None:
        """Put `words` before word `place`. They are GLUED unless `within` gives their gaps."""
        gaps = list(within) or [GLUED] * (len(words) - 1)
        self.words[place:place], self.tags[place:place] = words, [""] * len(words)
        if place:
            self.gaps[place - 1 : place - 1] = [before, *gaps]
        else:  # nothing stands before them, so `before` is the gap before the old first word
            self.gaps[:0] = [*gaps, before]

    def append(self, words: list[str], before: int = GLUED, within: Sequence[int] = ()) -> None:
        self.insert(len(self.words), words, before, within)

    def keep(self, start: int, end: int) -> None:
        self.words, self.tags = self.words[start:end], self.tags[start:end]
        self.gaps = [*self.gaps[start : end - 1], SPACE]

    def drop_stop(self) -> None:
        if self.has_stop:
            self.keep(0, len(self.words) - 1)


def join(pieces: Sequence[Piece], random: Random) -> Run:
    run = Run([], [], [])
    for piece in pieces:
        run.words.extend(piece.words)
        run.gaps.extend(piece.gaps)
        run.ends.extend([False] * (len(piece.words) - 1) + [True])
        # Treebanks of unspaced scripts often leave a sentence's last gap unmarked.
        if piece.cjk and piece.gaps[-1] == SPACE and not piece.words[-1].isalnum():
            run.gaps[-1] = GLUED if random.random() < 0.9 else SPACE
    run.gaps[-1:] = [SPACE] * len(run.gaps[-1:])
    return run


class Variation:
    """Text for a model of sentence ends, which must expect a stop both on a word and after it.

    For a tokenizer, `whole_abbreviations` says which of the two its treebank does.
    """

    def __init__(self, random: Random, whole_abbreviations: bool | None = None) -> None:
        self._random, self._roll, self._choose = random, random.random, random.choice
        self._for_tokenizer = whole_abbreviations is not None
        self._whole = 0.6 if whole_abbreviations is None else float(whole_abbreviations)

    def apply(self, pieces: list[Piece]) -> Run:
        cjk = any(piece.cjk for piece in pieces) and not self._for_tokenizer
        if cjk and self._roll() < 0.5:
            pieces = [clause for piece in pieces for clause in self._clauses(piece)]
        for piece in pieces:
            if GLUED not in piece.gaps and self._roll() < 0.8:
                piece.gaps = plausible_gaps(piece.words)
            if not (piece.cjk or piece.has_stop) and self._roll() < 0.8:
                piece.gaps[-1] = SPACE  # as between Thai sentences, whatever the treebank says
            self._change_stop(piece)
        if self._roll() < (0.5 if cjk else 0.25):
            pieces = self._quote(pieces)
        cited = self._roll() < 0.1
        for piece in pieces:
            self._decorate(piece, cited)
        if self._roll() < 0.03:
            pieces[0].insert(0, [self._choose(_EMOJI)], SPACE)
        self._space_stops(pieces)
        pieces = self._lay_out(pieces)
        case = self._roll()
        for piece in pieces if case < 0.1 else ():
            size = len(piece.words) if case < 0.07 else 1
            piece.words[:size] = map(str.lower, piece.words[:size])
        run = join(pieces, self._random)
        self._break_lines(run)
        return run

    def _place(self, piece: Piece, after: Sequence[str] = (), before: Sequence[str] = ()) -> int:
        """A place between two words where more may go, by these tags if possible; or else 0."""
        words, found = piece.words, 0
        for _ in range(8 if len(words) > 2 else 0):
            i = 1 + int(self._roll() * (len(words) - 1))
            if words[i].isalnum() and (piece.gaps[i - 1] == SPACE or UNSPACED.match(words[i])):
                found = i
                if piece.tags[i - 1] in after or piece.tags[i] in before or not (after or before):
                    break
        return found

    def _mark(self, piece: Piece, marks: str) -> str:
        mark = self._choose(marks)
        return _FULL_WIDTH[mark] if piece.cjk else mark

    def _number(self) -> str:
        return str(1 + int(self._roll() ** 3 * 150))

    def _clauses(self, piece: Piece) -> list[Piece]:
        """Cut at most commas, since the treebanks of these scripts have few short sentences."""
        if not piece.has_stop or not _QUOTATION_MARKS.isdisjoint(piece.words):
            return [piece]
        commas = [i for i, word in enumerate(piece.words[:-2]) if word == "，" and i]
        ends = [i + 1 for i in commas if self._roll() < 0.7]
        clauses = []
        for start, end in zip([0, *ends], [*ends, len(piece.words)]):
            clauses.append(clause := copy(piece))
            clause.keep(start, end)
            clause.words[-1] = piece.words[-1]
        return clauses

    def _change_stop(self, piece: Piece) -> None:
        if not piece.has_stop:
            return
        if self._roll() < (0.25 if piece.cjk else 0.04):
            piece.words[-1] = self._mark(piece, "?!")
        elif piece.cjk and self._roll() < 0.5:
            piece.words[-1] = _FULL_WIDTH.get(piece.words[-1], piece.words[-1])

    def _quote(self, pieces: list[Piece]) -> list[Piece]:
        i = self._random.randrange(len(pieces))
        piece, others = pieces[i], pieces[:i] + pieces[i + 1 :]
        if not _QUOTATION_MARKS.isdisjoint(piece.words):
            return pieces
        opening, closing = list(self._choose(_CJK_QUOTES if piece.cjk else _QUOTES))
        speaker, kind = _speaker(pieces), self._roll()
        if kind < 0.35 or not (speaker or others):  # whole sentences, perhaps after their speaker
            last = pieces[min(i + (self._roll() < 0.3), len(pieces) - 1)]
            piece.insert(0, [opening], GLUED)
            outside = last.has_stop and self._roll() < 0.15
            last.insert(len(last.words) - outside, [closing], GLUED)
            if speaker and self._roll() < 0.4:
                words, gaps = speaker
                words = [_capital(words[0]), *words[1:], self._mark(piece, ",:")]
                piece.insert(0, words, piece.space, [*gaps, GLUED])
            return pieces
        stop = piece.words[-1] if piece.has_stop else ""
        if len(piece.words) > 8 and self._roll() < 0.5:
            piece.keep(0, self._place(piece) or len(piece.words))
        piece.drop_stop()
        if kind < 0.7 and speaker or not others:  # it runs on into its speaker
            words, gaps = speaker  # type: ignore[misc]
            piece.insert(0, [opening], GLUED)
            piece.append([self._mark(piece, "??!!,"), closing])
            piece.append(words, piece.space, gaps)
            if stop:
                piece.append([self._mark(piece, ".") if stop in "?!？！" else stop])
            return pieces
        host = self._choose(others)  # it stands within another sentence
        place = self._place(host, before=_LINKS)
        inner = self._place(piece, after=_CLAUSE_ENDS) if piece.cjk else 0
        if inner and piece.tags[inner - 1] in _CLAUSE_ENDS:  # a stop there ends nothing
            piece.insert(inner, [self._mark(piece, "..?!")], GLUED)
        if not piece.cjk or self._roll() < 0.5:
            piece.append([self._mark(piece, "?!")])
        words, gaps = [opening, *piece.words, closing], [GLUED, *piece.gaps[:-1], GLUED]
        host.insert(place, words, host.space, gaps)
        if place and not host.words[place + len(words)].islower() and self._roll() < 0.5:
            if not host.words[place + len(words)][0].isupper():  # a particle, in a caseless script
                host.gaps[place + len(words) - 1] = GLUED
        if place and self._roll() < 0.4:
            host.keep(place, len(host.words))
        return others

    def _decorate(self, piece: Piece, cited: bool) -> None:
        words = piece.words
        if self._share_stop(piece):
            return
        if cited and self._roll() < 0.7:
            self._cite(piece)
        kind = self._roll()
        if kind > 0.22:
            return
        end = len(words) - piece.has_stop
        place = self._place(piece, after=_NOUNS) or end
        anywhere = end if self._roll() < 0.4 else place
        if kind < 0.03:
            label = [
                "(",
                self._choose(["a", "b", "c", "d", "ii", self._number(), self._number()]),
                ")",
            ]
            piece.insert(anywhere, [self._number()] * (self._roll() < 0.5) + label, piece.space)
        elif kind < 0.05 and words[anywhere - 1].isalnum() and anywhere > 1:
            if piece.gaps[anywhere - 2] == piece.space:
                piece.insert(anywhere, ["]", "(", self._address(words, 0), ")"], GLUED)
                piece.insert(anywhere - 1, ["["], piece.space)
                piece.gaps[anywhere - 1] = GLUED
        elif kind < 0.07:
            piece.insert(anywhere, [self._address(words, self._roll())], piece.space)
        elif kind < 0.085:
            piece.append([self._choose(_EMOJI)], self._choose([SPACE, GLUED]))
        elif kind < 0.1 and place < end and not piece.cjk and words[place - 1].isalpha():
            piece.insert(place, [self._choose(["—", "—", "–", "--"])], GLUED)
            piece.gaps[place] = GLUED
        elif kind < 0.11:
            piece.insert(place, [self._number(), "–", self._number()], piece.space)
        elif kind < 0.13 and words[-1] == "." and words[end - 1].islower():
            letter = self._choose("ABCDEFGKXYZ")
            if piece.tags[end - 1] == "NOUN" and not self._for_tokenizer and self._roll() < 0.6:
                piece.drop_stop()
                piece.append([letter + "."], SPACE)
            else:
                piece.insert(end, [letter], SPACE)
        elif kind > 0.2:
            self._tag(piece, anywhere)
        elif kind >= 0.13 and place < end:
            self._abbreviate(piece, place)

    def _share_stop(self, piece: Piece) -> bool:
        """End the sentence with an abbreviation, as a tokenizer may leave it: stop and all."""
        if self._for_tokenizer:  # a tokenizer learns this from the treebank alone
            return False
        words = piece.words
        for i in [i for i, word in enumerate(words[:-1]) if word[-1] == "." and i > 1]:
            # Not one that leads up to a name or a number.
            leads = words[i + 1][0].isupper() or words[i + 1][0].isdigit()
            if not leads and _IS_ABBREVIATION(words[i]) and self._roll() < 0.6:
                piece.keep(0, i + 1)
                return True
        if words[-1] == "." and len(words) > 2 and _IS_ABBREVIATION(words[-2] + "."):
            if self._roll() < (0.6 if "." in words[-2] else 0.12 if len(words[-2]) < 4 else 0):
                piece.drop_stop()
                piece.words[-1] += "."
                return True
        return False

    def _abbreviate(self, piece: Piece, place: int) -> None:
        """Put in a made-up abbreviation that ends nothing: before a number or a lower-case word."""
        word = self._choose(piece.words)
        if len(word) < 5 or not word.isalpha() or word.lower() == word.upper():
            return
        word = word[: self._random.randint(2, 3)]
        word = word.capitalize() if self._roll() < 0.5 else word.lower()
        words = [word + "."] if self._roll() < self._whole else [word, "."]
        if self._roll() < 0.7 or not piece.words[place].islower():
            within = [GLUED] * (len(words) - 1) + [SPACE]
            piece.insert(place, [*words, self._number()], SPACE, within)
        else:
            piece.insert(place, words, SPACE)

    def _tag(self, piece: Piece, place: int) -> None:
        """Put in a hashtag, a user's name or a code of letters and digits."""
        word, kind = self._choose(piece.words), self._roll()
        if word.isalpha() and word.lower() != word.upper():
            if kind < 0.3:
                piece.insert(place, ["#" + word, "#" + word[::-1].lower()], SPACE, [SPACE])
            elif kind < 0.7:
                tail = self._choose(["", "_", "-"]) + self._number() if kind < 0.55 else ""
                piece.insert(place if self._roll() < 0.5 else 0, [f"@{word}{tail}"], SPACE)
            else:
                piece.insert(place, [word[: len(word) % 3 + 1].upper() + self._number()], SPACE)

    def _cite(self, piece: Piece) -> None:
        mark = ["[", self._number(), "]"]
        if self._roll() < 0.2:
            mark += ["[", self._number(), "]"]
        size, kind = len(piece.words), self._roll()
        if kind < 0.5:
            piece.append(mark, GLUED if self._roll() < 0.85 else piece.space)
        elif kind < 0.75:
            piece.insert(size - piece.has_stop, mark, self._choose([GLUED, piece.space]))
        elif place := self._place(piece, after=("PUNCT",)):
            piece.insert(place, mark, GLUED)

    def _address(self, words: list[str], kind: float) -> str:
        names = [x.lower() for x in words if x.isascii() and x.isalpha()] or ["www", "info", "web"]
        first, second = self._choose(names), self._choose(names)
        domain = f"{first}.{self._choose(['com', 'org', 'net'])}"
        if kind < 0.5:
            return f"https://{domain}/{second}{self._choose(['', '/', '.html'])}"
        return f"{second}@{domain}" if kind < 0.7 else domain

    def _space_stops(self, pieces: list[Piece]) -> None:
        kind = self._roll()
        for piece in pieces if kind < 0.26 else ():
            if piece.has_stop and self._roll() < 0.8:
                if kind > 0.1:
                    piece.gaps[-1] = GLUED
                if kind < 0.12:
                    piece.gaps[-2] = SPACE

    def _lay_out(self, pieces: list[Piece]) -> list[Piece]:
        kind = self._roll()
        if kind < 0.14:
            introduced = len(pieces) > 2 and self._roll() < 0.3
            if introduced:
                pieces[0].drop_stop()
                pieces[0].append([self._mark(pieces[0], ":")])
                pieces[0].gaps[-1] = BREAK
            self._list(pieces[introduced:])
        elif kind < 0.24:
            for piece in pieces:
                piece.gaps[-1] = BREAK
        elif kind < 0.46:
            i = self._random.randrange(len(pieces)) if self._roll() < 0.4 else 0
            heading = Piece(self._choose(pieces).sentence, tokens=self._for_tokenizer)
            self._shorten(heading)
            style = self._roll()
            if style < 0.4:
                heading.words = [_capital(x) if style > 0.07 else x.upper() for x in heading.words]
            if self._roll() < 0.15:
                heading.insert(0, [self._choose(["#", "##", "1", "2.1", "3"])], SPACE)
            # Copied text loses its line breaks, and then only a capital shows the heading's end.
            run_in = kind >= 0.36 and pieces[i].words[0].istitle()
            for piece in [heading, *pieces[max(i - 1, 0) : i]]:
                piece.gaps[-1] = SPACE if run_in else BREAK
            pieces = [*pieces[:i], heading, *pieces[i:]]
        return pieces

    def _shorten(self, piece: Piece) -> None:
        """Keep a few words that end in a noun."""
        piece.drop_stop()
        end = self._place(piece, after=_NOUNS) or len(piece.words)
        start = max(0, end - self._random.randint(1, 6))
        for i in range(start, end):  # begin after any punctuation, and with a whole token
            glued = i == start > 0 and piece.gaps[i - 1] == GLUED and not piece.cjk
            if i < end - 1 and (glued or not piece.words[i].isalnum()):
                start = i + 1
        piece.keep(start, end)
        piece.words[0] = _capital(piece.words[0])

    def _list(self, items: list[Piece]) -> None:
        kind, stops = self._roll(), self._roll()
        bullet = self._choose("---•••**–·+>")
        first = 0 if self._roll() < 0.7 else self._random.randrange(12)
        inline = stops > 0.9
        for number, item in enumerate(items, first):
            if stops < 0.2:
                self._shorten(item)
            elif stops < 0.55:
                item.drop_stop()
            label = str(number + 1) if kind < 0.92 else chr(ord("a") + number % 26)
            if kind < 0.42:
                marker = [bullet]
            elif kind < 0.68 or kind > 0.97:
                whole = kind < 0.46 and not self._for_tokenizer
                marker = [label + "."] if whole else [label, "."]
            else:
                marker = ["(", label, ")"] if 0.85 < kind < 0.94 else [label, ")"]
            item.insert(0, marker, SPACE)
            item.gaps[-1] = SPACE if inline else BREAK

    def _break_lines(self, run: Run) -> None:
        """Wrap the text, and judge each line break as it would be judged in a user's text."""
        words, gaps, kind = run.words, run.gaps, self._roll()
        if kind < 0.2:
            width, column, last, since = self._random.randint(30, 110), 0, -1, 0
            for i, word in enumerate(words):
                column += len(word)
                since += len(word)
                if column > width and last >= 0:
                    gaps[last], column, last = BREAK, since, -1
                if gaps[i] == BREAK:
                    column, last, since = 0, -1, 0
                elif gaps[i] == SPACE:
                    column, last, since = column + 1, i, 0
        elif kind < 0.25:
            i = self._random.randrange(len(words))
            if gaps[i] == SPACE or UNSPACED.match(words[i]):
                gaps[i] = BREAK
        gaps[-1] = SPACE
        if BREAK in gaps:
            text = "".join([word + _WRITTEN[gap] for word, gap in zip(words, gaps)])
            places = [i for i, gap in enumerate(gaps) if gap == BREAK]
            for i, gap in zip(places, line_gaps(text[:-1].split("\n"))):
                gaps[i] = gap


def _speaker(pieces: Sequence[Piece]) -> tuple[list[str], list[int]] | None:
    """A short subject with its verb, a verb of saying if there is one; and the gaps between."""
    found = None
    for piece in pieces:
        sentence = piece.sentence
        words, tags, heads, labels = map(sentence.column, (FORM, UPOS, HEAD, DEPREL))
        for i in [i for i, label in enumerate(labels) if label == "nsubj" and heads[i].isdecimal()]:
            verb = int(heads[i]) - 1
            if not 0 <= verb < len(words) or tags[verb] != "VERB":
                continue
            says = labels[verb] == "parataxis" or ("ccomp", heads[i]) in zip(labels, heads)
            if says or not found:
                start = i - 1 if i and heads[i - 1] == str(i + 1) and words[i - 1].isalpha() else i
                subject = words[start : i + 1]
                if start == 0 and tags[0] != "PROPN" and len(words[0]) > 1:
                    subject[0] = subject[0].lower()
                found = [*subject, words[verb]] if i < verb else [words[verb], *subject]
            if says:
                return found, [piece.space] * (len(found) - 1)
    return (found, [pieces[0].space] * (len(found) - 1)) if found else None


def _capital(word: str) -> str:
    return word[0].upper() + word[1:]
