from xml.etree import ElementTree

from lstm_minus_allennlp import Sentence
from lstm_minus_allennlp.drawing.svg import draw_page, draw_svg, draw_svg_file
from lstm_minus_allennlp.drawing.terminal import draw_text
from lstm_minus_allennlp.treebank.sentence import MISC
from lstm_minus_allennlp.treebank.trees import Tree

SENTENCE = Sentence.from_words(
    ["Gulls", "eat", "fish"], heads=[2, 0, 2], labels=["nsubj", "root", "obj"]
)
GOLD = Tree([2, 0, 2], ["nsubj", "root", "obl"])


def texts(svg):
    return {x.text: x for x in ElementTree.fromstring(svg).findall(".//{*}text")}


def test_terminal():
    assert draw_text(SENTENCE, GOLD) == (
        "Gulls eat fish\n"
        " ┌─► nsubj of 2 1 Gulls\n"
        "─┼─► root       2 eat\n"
        " └─► obj of 2   3 fish  ✗ gold: obl of 2\n\n"
    )


def test_svg_shades_by_confidence_and_marks_errors():
    misc = ["HeadProb=0.5", "HeadProb=1|LabelProb=0.75", "HeadProb=nan"]
    svg = ElementTree.fromstring(draw_svg(SENTENCE.with_columns({MISC: misc}), GOLD))
    arcs = {arc.find("{*}text").text: arc.attrib for arc in svg.findall("{*}g")}
    assert [arcs[x]["opacity"] for x in ("nsubj", "root", "obj")] == ["0.6", "0.8", "1"]
    assert arcs["obj"]["fill"] != arcs["nsubj"]["fill"] == arcs["root"]["fill"]


def test_words_stay_text():
    words = ["<script>alert(1)</script>", "\x1b[2J", "a\u202eb", '"&\uffff']
    sentence = Sentence.from_words(words, words, heads=[0, 1, 1, 1], labels=words)
    page, picture = ("".join(draw([(sentence, None)])) for draw in (draw_page, draw_svg_file))
    for output in page, picture, sentence._repr_html_():
        assert "<script" not in output and "\x1b" not in output and "\u202e" not in output
    assert {words[0], "\\x1b[2J"} <= set(texts(picture))
    assert "\x1b" not in draw_text(sentence)


def test_right_to_left_text_starts_on_the_right():
    found = texts(draw_svg(Sentence.from_words(["הילד", "ישן"], heads=[2, 0])))
    assert int(found["הילד"].get("x")) > int(found["ישן"].get("x"))
