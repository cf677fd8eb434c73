"""
Write the word vectors behind `en_ewt` and the `accurate` figures, as word2vec text.

usage: python pretrained/export_vectors.py SPACY_MODEL TRAIN OUTPUT
           [--dim 128] [--words 80000] [--cased]
needs: pip install wordfreq, and spaCy's en_core_web_lg (its name or folder)

The words are the training file's, then English's commonest by `wordfreq`. With `--cased`, each
has a vector for each way to capitalise it.
"""

import argparse
from pathlib import Path

import numpy as np
import spacy
from wordfreq import top_n_list

from lstm_minus_allennlp.treebank.conll import read_treebank


def main():
    parser = argparse.ArgumentParser()
    for name in "spacy_model", "train", "output":
        parser.add_argument(name)
    parser.add_argument("--dim", type=int, default=128)
    parser.add_argument("--words", type=int, default=80_000)
    parser.add_argument("--cased", action="store_true")
    arguments = parser.parse_args()

    vocab = spacy.load(arguments.spacy_model, enable=["tok2vec"]).vocab
    trained = [word.lower() for x in read_treebank(arguments.train) for word in x.words]
    vectors = {}
    for word in dict.fromkeys([*trained, *top_n_list("en", 300_000)]):
        spellings = list(filter(vocab.has_vector, (word, word.title(), word.upper())))
        if spellings and len(vectors) < arguments.words:
            vectors[word] = vocab.get_vector(spellings[0])
            if arguments.cased:
                vectors.update({x: vocab.get_vector(x) for x in spellings})
    table = np.array(list(vectors.values()))
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    table -= table.mean(0)
    variances, axes = np.linalg.eigh(table.T @ table)
    # The principal components, half whitened so that eight bits serve the small ones too.
    table = table @ (axes / variances**0.25)[:, ::-1][:, : arguments.dim]
    table /= table.std()
    lines = (f"{word} {' '.join(f'{x:.3f}' for x in row)}\n" for word, row in zip(vectors, table))
    Path(arguments.output).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
