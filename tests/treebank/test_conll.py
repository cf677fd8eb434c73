import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lstm_minus_allennlp import InputError
from lstm_minus_allennlp.treebank import chunks
from lstm_minus_allennlp.treebank.conll import read_treebank
from lstm_minus_allennlp.treebank.sentence import HEAD, MAX_WORDS
from tests.helpers import TRAIN, conllu, read

CLEAN = TRAIN.read_text(encoding="utf-8")
MALT = "#\t#\t2\tNMOD\n1\tCD\t0\tROOT\n\nGo\tVB\t0\tROOT\n\n"


def rewritten(sentences):
    return "".join(sentence.to_source_format() for sentence in sentences)


characters = st.characters(exclude_characters="\t\n\r\0", exclude_categories=["Cs"])
cells = st.text(characters, min_size=1, max_size=4) | st.sampled_from(
    ["_", "#", "1", " ", "\u2028", "\x85", "\u200b", "a  b", "\ufeff", "@@PADDING@@", "\x0c"]
)


@st.composite
def blocks(draw):
    lines = ["#" + text for text in draw(st.lists(cells, max_size=2))]
    for number in range(1, draw(st.integers(0 if lines else 1, 3)) + 1):
        others = st.sampled_from([[], [], [f"{number}-{number + 1}"], [f"{number - 1}.1"]])
        for name in *draw(others), str(number):
            lines.append("\t".join([name, *draw(st.lists(cells, min_size=9, max_size=9))]))
    return "\n".join(lines) + "\n\n"


@given(st.lists(blocks(), max_size=3))
def test_round_trip(texts):
    sentences = read("".join(texts))
    assert [sentence.to_source_format() for sentence in sentences] == texts


@given(st.lists(st.tuples(st.integers(0, 400), st.sampled_from([*"\t\n #1-._x", ""])), max_size=6))
def test_damage_gives_sentences_or_our_error(edits):
    text = CLEAN[:400]
    for position, character in edits:
        text = text[:position] + character + text[position + 1 :]
    try:
        once = rewritten(read(text))
    except InputError as error:
        assert 1 <= error.line <= text.count("\n") + 1
    else:
        assert rewritten(read(once)) == once


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n\n#", "\n\n\ufeff#"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n\n" + text.replace("\n\n", "\n\n\n\n\n"),
        lambda text: text.replace("\n\n", "\n \t \n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("\t_\n", "\t_\t\t\n"),
        lambda text: text.replace("\t", " "),
        lambda text: text.replace("\t", "    "),
    ],
)
def test_files_as_people_save_them(save, tmp_path):
    path = tmp_path / "saved.conllu"
    path.write_bytes(save(CLEAN).encode())
    assert rewritten(read_treebank(str(path))) == CLEAN


def test_missing_blank_line_without_comments():
    assert list(map(len, read(conllu([0, 1])[:-1] + conllu([0])))) == [2, 1]


@pytest.mark.parametrize("size", [7, 50, 333])
def test_chunk_size_changes_neither_sentences_nor_lines(size, monkeypatch):
    expected = read(CLEAN), read(MALT)
    monkeypatch.setattr(chunks, "_CONLL_CHARACTERS", size)
    assert (read(CLEAN), read(MALT)) == expected


def test_malt_tab():
    first, _ = sentences = read(MALT)
    assert (first.words, first.xpos, first.heads) == (["#", "1"], ["#", "CD"], [2, 0])
    assert rewritten(sentences) == MALT
    assert rewritten(read("Go\tVB\n")) == "Go\tVB\t_\t_\n\n"


def test_only_the_named_columns_change():
    sentence = read(CLEAN)[2]
    changed = sentence.with_columns({HEAD: ["9"] * len(sentence)}).to_conllu()
    pairs = zip(sentence.to_conllu().split("\t"), changed.split("\t"), strict=True)
    assert [new for old, new in pairs if old != new] == ["9"] * len(sentence)


@pytest.mark.parametrize(
    "text, error",
    [
        (conllu([0]) + conllu([0, 1]).replace("2\t", "3\t"), "test:4: the ID is '3'; expected 2"),
        ("# c\n" + conllu([0]).replace("\t_\n", "\n"), "test:2: expected 10 .* found 9"),
        (conllu([0], words=["a b"]).replace("\t", " "), "test:1: expected 10 .* found 11"),
        (conllu([0, 1], words=["a", ""]), "test:2: the word is empty"),
        (MALT + "Go\tVB\t0\n", "test:6: expected the Malt-TAB columns"),
        ("# c\n" + conllu([0] * (MAX_WORDS + 1)), "test:2: the sentence has 2,001 words"),
        ("\n\n" + "x" * 1_000_001, "test:3: the line is over 1,000,000 characters"),
        ("# comment\n" * 1_100_000, "test:1: no blank line within"),
    ],
    ids=range(8),
)
def test_errors_name_the_line(text, error):
    with pytest.raises(InputError, match=error):
        read(text)


@pytest.mark.parametrize("encoding, line", [("latin-1", 3), ("utf-16", 1), ("utf-16-le", 1)])
def test_other_encodings_must_be_named(encoding, line, tmp_path):
    path = tmp_path / "file.conll"
    path.write_text(conllu([0]) + conllu([0], words=["é"]), encoding=encoding)
    with pytest.raises(InputError, match=f"file.conll:{line}: .*not UTF-8.*--encoding"):
        list(read_treebank(str(path)))
    assert list(read_treebank(str(path), encoding))[1].words == ["é"]


def test_gzip_and_unreadable_paths(tmp_path):
    whole, cut = tmp_path / "whole.gz", tmp_path / "cut.gz"
    whole.write_bytes(gzip.compress(CLEAN.encode()))
    cut.write_bytes(whole.read_bytes()[:-20])
    assert rewritten(read_treebank(str(whole))) == CLEAN
    for path in cut, tmp_path, tmp_path / "missing":
        with pytest.raises(InputError, match=f"{path}: cannot be read"):
            list(read_treebank(str(path)))
