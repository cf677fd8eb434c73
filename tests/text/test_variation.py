import textwrap
from random import Random

import pytest

from lstm_minus_allennlp.text.gaps import BREAK, GLUED, SPACE, WRAP, line_gaps
from lstm_minus_allennlp.text.spacing import word_gaps
from lstm_minus_allennlp.text.variation import vary
from lstm_minus_allennlp.treebank.conll import read_treebank
from lstm_minus_allennlp.treebank.sentence import Sentence
from tests.helpers import TRAIN
from tests.text.handmade import TEXTS, treebank


def written(run):
    marks = {SPACE: " ", GLUED: "", WRAP: "\r", BREAK: "\n"}
    return "".join(word + "|" * end + marks[gap] for word, gap, end in zip(*run))


@pytest.mark.parametrize("width", [45, 72, 120])
def test_wrapped_lines_are_told_from_short_ones(width):
    lines = textwrap.wrap("The ferry leaves at extraordinarily early hours. " * 9, width)
    assert line_gaps(["Timetable", *lines]) == [BREAK] + [WRAP] * (len(lines) - 1)


def test_spacing_is_invented_only_where_the_treebank_has_none():
    sentence = Sentence.from_words('He said " no ( twice ) , " and left .'.split())
    spaced = zip(sentence.words, word_gaps(sentence))
    text = "".join(word + " " * (gap == SPACE) for word, gap in spaced)
    assert text == 'He said "no (twice)," and left. '
    assert GLUED not in word_gaps(sentence.with_comment("text", sentence.text))


@pytest.mark.parametrize("language", TEXTS)
def test_runs_are_well_formed(language):
    random, sentences = Random(0), [*treebank(language), Sentence.from_words(["."])]
    for _ in range(1500):
        run = vary(random.sample(sentences, random.randint(1, 4)), random)
        assert len(run.words) == len(run.gaps) == len(run.ends) and all(run.words)
        assert run.ends[-1] and run.gaps[-1] == SPACE


def test_half_is_as_it_stands_and_the_rest_has_every_kind():
    random, sentences = Random(0), list(read_treebank(str(TRAIN)))[:3]
    texts = [written(vary(sentences, random)) for _ in range(2000)]
    assert 0.5 < texts.count("".join(x.text + "| " for x in sentences)) / len(texts) < 0.7
    text = "\f".join(texts)
    for kind in " .| ", ".|T", "\n2. ", "\n• ", "]| ", "](https://", "?” ", ".”| ", "\r":
        assert kind in text
    assert "\n2.|" not in text and ".|[" not in text


def test_a_heading_may_run_in_and_an_emoji_may_lead():
    random, sentence = Random(0), Sentence.from_words("Gulls sleep on old piers .".split())
    texts = [written(vary([sentence], random)) for _ in range(2000)]
    assert "Gulls sleep| Gulls sleep on old piers.| " in texts
    assert "🎉 Gulls sleep on old piers.| " in texts


def test_chinese_clauses_also_stand_as_short_sentences():
    random, sentence = Random(0), Sentence.from_words("海鸥 睡觉 ， 渡轮 出发 。".split())
    texts = [written(vary([sentence], random)).replace(" ", "") for _ in range(100)]
    assert "海鸥睡觉。|渡轮出发。|" in texts and "海鸥睡觉，渡轮出发。|" in texts
