import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lstm_minus_allennlp import InputError, ModelError
from lstm_minus_allennlp.text.segmentation import split_lines, split_paragraphs
from lstm_minus_allennlp.text.tokenizer import Tokenizer
from lstm_minus_allennlp.treebank.chunks import Chunk
from tests.helpers import read

ENGLISH = Tokenizer("en")


def sentence(text, tokenizer=ENGLISH):
    return split_lines(Chunk(text, "test", 1), tokenizer)[0]


def spelled_by_tokens(conllu):
    text, covered = "", 0
    for row in (x.split("\t") for x in conllu.split("\n") if x and x[0] != "#"):
        first, _, last = row[0].partition("-")
        if int(first) > covered:
            text += row[1] + ("" if row[9] == "SpaceAfter=No" else " ")
            covered = int(last or first)
    return text[:-1]


@pytest.mark.parametrize(
    "text, words",
    [
        ("I can't, cannot, won’t!!!", "I ca n't , can not , wo n’t !!!"),
        ("e-mail a well-known co-author", "e-mail a well - known co-author"),
        ("Call 555-010-9999 (Dr. Moss).", "Call 555-010-9999 ( Dr. Moss ) ."),
        ("the pilots' id is $5k", "the pilots ' id is $ 5 k"),
    ],
)
def test_english_conventions(text, words):
    assert sentence(text).words == words.split()


@pytest.mark.parametrize("emoji", ["👩\u200d💻", "👍🏽", "❤\ufe0f", "🇻🇳"])
def test_an_emoji_of_several_code_points_is_one_word(emoji):
    assert sentence(f"Nice{emoji} ({emoji}{emoji})").words == [
        "Nice",
        emoji,
        "(",
        emoji,
        emoji,
        ")",
    ]


def test_multiword_tokens():
    rows = [x.split("\t") for x in sentence("It's Jo's.").to_conllu().split("\n")[1:-2]]
    assert [(row[0], row[1], row[9]) for row in rows] == [
        ("1-2", "It's", "_"),
        ("1", "It", "_"),
        ("2", "'s", "_"),
        ("3-4", "Jo's", "SpaceAfter=No"),
        ("3", "Jo", "_"),
        ("4", "'s", "_"),
        ("5", ".", "_"),
    ]


@given(st.lists(st.sampled_from([*"a Is.-'\"(#_1/\t\u00a0\u200b\u0301字🙂", "n't", "e-", "can"])))
def test_no_character_is_lost(pieces):
    text = "x" + "".join(pieces)
    (written,) = read(sentence(text).to_conllu())
    expected = " ".join(unicodedata.normalize("NFC", text).split())
    assert written.text == spelled_by_tokens(written.to_conllu()) == expected


def test_blank_lines_end_sentences_and_wrapped_lines_do_not():
    def at_stops(runs):
        return [[i for i, word in enumerate(run.words) if word == "."] for run in runs]

    chunk = Chunk('A title\n \nIt was\nlate." We\nleft.\n', "test", 1)
    (sentences,) = split_paragraphs([chunk], ENGLISH, at_stops)
    assert [(x.text, x.line, "# newpar" in x.comments) for x in sentences] == [
        ("A title", 1, True),
        ('It was late."', 3, True),
        ("We left.", 4, False),
    ]


def test_other_languages():
    assert sentence("l'homme.", Tokenizer("fr")).words == ["l'", "homme", "."]
    assert sentence("l'homme. x", Tokenizer(None)).words == ["l'homme.", "x"]
    for language in "zh", "ja", "klingon", "en.stop_words":
        with pytest.raises(ModelError, match="no rule-based tokenizer"):
            Tokenizer(language)


def test_an_endless_sentence_is_refused():
    with pytest.raises(InputError, match="test:1: the sentence has 2,001 words"):
        sentence("a " * 2001)
