"""
Measure an English model beyond its LAS from gold words: from raw text, at each precision, and the
honesty of its confidence.

usage: python benchmarks/english.py MODEL GOLD
needs: the `test` extra, for the official udeval
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from lstm_minus_allennlp import Parser, Sentence
from lstm_minus_allennlp.treebank.conll import read_treebank


def raw_text(sentences):
    """The paragraphs, rebuilt from `# text` and `# newpar`."""
    return "".join(("\n\n" if x.starts_paragraph else " ") + x.text for x in sentences).strip()


def official_scores(gold, sentences):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as system:
        system.writelines(sentence.to_conllu() for sentence in sentences)
        system.flush()
        command = [Path(sys.executable).with_name("udeval"), "-v", gold, system.name]
        table = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = {row[0].strip(): row for row in (line.split("|") for line in table.split("\n"))}
    names = "Words", "Sentences", "UPOS", "XPOS", "UAS", "LAS"
    return ", ".join(f"{name} {rows[name][3].strip()}" for name in names)


def calibration(probabilities, right):
    probabilities, right = np.concatenate(probabilities), np.concatenate(right)
    bins = np.minimum(10 * probabilities, 9).astype(int)
    error = np.abs(np.bincount(bins, probabilities - right)).sum() / len(right)
    doubtful = np.argsort(probabilities, kind="stable")[: len(right) // 10]
    share = (~right[doubtful]).sum() / (~right).sum()
    return f"calibration error {error:.2%}; the least confident tenth has {share:.1%} of the errors"


def main(model, path):
    gold = list(read_treebank(path))
    words = [x.with_columns(dict.fromkeys([3, 4, 6, 7], ["_"] * len(x))) for x in gold]
    parser, exact = Parser.load(model), Parser.load(model, overrides={"model.precision": "float32"})
    print("Gold words:", official_scores(path, parser.parse(words)))
    print("Gold words, float32:", official_scores(path, exact.parse(words)))
    print("A sentence on each line:", end=" ")
    print(official_scores(path, parser.parse("\n".join(x.text for x in gold), format="lines")))
    print("Raw text:", official_scores(path, parser.parse(raw_text(gold))))
    parsed = list(parser.parse([Sentence.from_words(x.words) for x in gold], confidence=True))
    heads = [np.equal(x.heads, y.heads) for x, y in zip(gold, parsed)]
    both = [h & (np.array(x.labels) == y.labels) for h, x, y in zip(heads, gold, parsed)]
    print("HeadProb:", calibration([x.head_probabilities for x in parsed], heads))
    print("LabelProb:", calibration([x.label_probabilities for x in parsed], both))


if __name__ == "__main__":
    main(*sys.argv[1:])
