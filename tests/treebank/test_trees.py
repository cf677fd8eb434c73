import pytest
from hypothesis import given
from hypothesis import strategies as st

from lstm_minus_allennlp import InputError
from lstm_minus_allennlp.treebank.trees import crossing_arcs, read_tree
from tests.helpers import conllu, is_tree, read

any_heads = st.integers(1, 7).flatmap(lambda n: st.lists(st.integers(0, n), min_size=n, max_size=n))


@given(any_heads)
def test_accepts_exactly_the_trees(heads):
    (sentence,) = read(conllu(heads))
    if is_tree(heads):
        assert read_tree(sentence).heads == heads
    else:
        with pytest.raises(InputError, match="cycle|own head"):
            read_tree(sentence)


@given(any_heads)
def test_crossing_arcs(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    expected = [any(a < c < b < d or c < a < d < b for c, d in spans) for a, b in spans]
    assert crossing_arcs(heads) == expected


@pytest.mark.parametrize(
    "heads, error",
    [
        ([0, 3, 2], r"test:4: sentence s has a cycle \(2 -> 3 -> 2\)"),
        ([0, 1, 4], "test:5: HEAD is 4, but sentence s ends at 3"),
        ([0, 2, 1], "test:4: word 2 of sentence s is its own head"),
        ([0, "_", 1], "test:4: HEAD is _ in sentence s"),
        ([0, -1, 1], "test:4: HEAD is '-1'"),
    ],
)
def test_errors_count_comments_and_ranges(heads, error):
    (sentence,) = read("# sent_id = s\n1-2\tab" + "\t_" * 8 + "\n" + conllu(heads))
    with pytest.raises(InputError, match=error):
        read_tree(sentence)


def test_partial_trees_on_request():
    (sentence,) = read(conllu([0, "_", 1], ["root", "_", "_"]))
    assert read_tree(sentence, partial=True) == ([0, -1, 1], ["root", "_", "_"])
