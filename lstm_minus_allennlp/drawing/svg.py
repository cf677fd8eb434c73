"""Trees as SVG, alone or in a page. Built as elements, so that words stay text."""

import unicodedata
from itertools import accumulate
from typing import Any, Iterable, Iterator, List, Optional, Tuple
from xml.etree.ElementTree import Element, SubElement, tostring

from lstm_minus_allennlp.drawing.layout import Arc, columns, lay_out, visible
from lstm_minus_allennlp.treebank.sentence import BLANK, Sentence
from lstm_minus_allennlp.treebank.trees import Tree

Subject = Tuple[Sentence, Optional[Tree]]  # with its gold tree, if errors are to be marked

_LEVEL, _MARGIN, _BELOW = 24, 16, 62  # pixels: between arcs, around the tree, under the arcs
_INK, _ERROR, _GREY = "#1f3a5f", "#c62828", "#666"
_PAGE_START = (
    '<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>Dependency trees</title><style>'
    "body{font-family:sans-serif;margin:1em}figure{margin:0 0 2em}div{overflow-x:auto}"
    "</style></head><body>\n"
)


def draw_svg(sentence: Sentence, gold: Optional[Tree] = None) -> str:
    return tostring(_tree(sentence, gold), "unicode")


def draw_svg_file(subjects: Iterable[Subject]) -> Iterator[str]:
    """The trees one under another, in one picture."""
    trees = [_tree(*subject) for subject in subjects]
    tops = [0, *accumulate(int(tree.attrib["height"]) for tree in trees)]
    picture = _canvas(max((int(tree.attrib["width"]) for tree in trees), default=1), tops[-1])
    for tree, top in zip(trees, tops):
        tree.set("y", str(top))
        picture.append(tree)
    yield tostring(picture, "unicode") + "\n"


def draw_page(subjects: Iterable[Subject]) -> Iterator[str]:
    yield _PAGE_START
    for sentence, gold in subjects:
        figure = Element("figure", dir="auto")
        _add(figure, "figcaption", visible(sentence.text))
        _add(figure, "div").append(_tree(sentence, gold))
        yield tostring(figure, "unicode", method="html") + "\n"
    yield "</body></html>\n"


def _tree(sentence: Sentence, gold: Optional[Tree]) -> Element:
    arcs = lay_out(sentence, gold)
    words = list(map(visible, sentence.words))
    tags = [visible(tag) if tag != BLANK else "" for tag in sentence.upos]
    if gold:  # corrections name heads by number
        tags = [f"{number} {tag}" for number, tag in enumerate(tags, 1)]
    widths = [max(9 * columns(word), 8 * columns(tag)) + 18 for word, tag in zip(words, tags)]
    for arc in arcs:  # room for the label between neighbours, and for the correction
        wanted = max(6 * columns(arc.label) + 30, 6 * columns(arc.correction or "") + 10)
        joins_neighbours = arc.head and abs(arc.word - arc.head) == 1
        for end in (arc.word, arc.head) if joins_neighbours else (arc.word,):
            widths[end - 1] = max(widths[end - 1], wanted)
    width = sum(widths) + 2 * _MARGIN
    centres = [_MARGIN + end - size // 2 for end, size in zip(accumulate(widths), widths)]
    if _reads_right_to_left(words):
        centres = [width - centre for centre in centres]
    base = _MARGIN + _LEVEL * (1 + max((arc.level for arc in arcs), default=0))
    tree = _canvas(width, base + _BELOW)
    for word, tag, x in zip(words, tags, centres):
        _add(tree, "text", word, x=x, y=base + 18, font_size=15, fill="#000")
        _add(tree, "text", tag, x=x, y=base + 34, font_size=10, fill=_GREY)
    for arc in arcs:
        _add_arc(tree, arc, centres, base)
    return tree


def _add_arc(tree: Element, arc: Arc, centres: List[int], base: int) -> None:
    colour = _ERROR if arc.correction else _INK
    opacity = 1 if arc.confidence is None else round(0.2 + 0.8 * arc.confidence, 2)
    group = _add(tree, "g", fill=colour, opacity=opacity)
    if arc.confidence is not None:
        _add(group, "title", f"{arc.label}: {arc.confidence:.3f}")
    end = centres[arc.word - 1]
    if arc.head:
        turn = 6 if centres[arc.head - 1] < end else -6
        start, top = centres[arc.head - 1] + turn, base - _LEVEL * arc.level
        path = f"M{start} {base}V{top + 6}q0 -6 {turn} -6H{end - turn}q{turn} 0 {turn} 6V{base - 5}"
    else:
        start, top = end, _MARGIN
        path = f"M{end} {top}V{base - 5}"
    dashes = "4 3" if arc.correction else "none"
    _add(group, "path", d=path, fill="none", stroke=colour, stroke_dasharray=dashes)
    _add(group, "path", d=f"M{end} {base}l-3.5 -7h7z")
    _add(group, "text", arc.label, x=(start + end) // 2, y=top - 4, font_size=11)
    if arc.correction:
        _add(tree, "text", arc.correction, x=end, y=base + 49, font_size=10, fill=_ERROR)


def _canvas(width: int, height: int) -> Element:
    canvas = Element(
        "svg", {"font-family": "sans-serif", "text-anchor": "middle", "direction": "ltr"}
    )
    canvas.attrib.update(xmlns="http://www.w3.org/2000/svg", width=str(width), height=str(height))
    _add(canvas, "rect", width=width, height=height, fill="#fff")
    return canvas


def _add(parent: Element, tag: str, text: Optional[str] = None, **attributes: Any) -> Element:
    child = SubElement(parent, tag, {k.replace("_", "-"): str(v) for k, v in attributes.items()})
    child.text = text
    return child


def _reads_right_to_left(words: List[str]) -> bool:
    kinds = [unicodedata.bidirectional(character) for word in words for character in word]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")
