"""
Train UDPipe 1's tagger and parser with their default options, and score them from gold words.

usage: python benchmarks/udpipe_baseline.py TREEBANK WORK

TREEBANK has train.conllu, test.conllu and perhaps dev.conllu. Needs `pip install ufal.udpipe`.
"""

import sys
from pathlib import Path

from ufal import udpipe

from lstm_minus_allennlp.evaluation.alignment import align
from lstm_minus_allennlp.evaluation.breakdown import Breakdown
from lstm_minus_allennlp.treebank.conll import read_treebank
from lstm_minus_allennlp.treebank.sentence import Sentence


def read(path):
    sentences, reader = udpipe.Sentences(), udpipe.InputFormat.newConlluInputFormat()
    reader.setText(path.read_text(encoding="utf-8") if path.exists() else "")
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences


def main(treebank, work):
    work.mkdir(exist_ok=True)
    model, test, parsed = work / "model.udpipe", treebank / "test.conllu", work / "test.conllu"
    if not model.exists():
        data = read(treebank / "train.conllu"), read(treebank / "dev.conllu")
        options = udpipe.Trainer.NONE, udpipe.Trainer.DEFAULT, udpipe.Trainer.DEFAULT
        model.write_bytes(udpipe.Trainer.train("morphodita_parsito", *data, *options))
    loaded, default = udpipe.Model.load(str(model)), udpipe.Pipeline.DEFAULT
    words = "".join(Sentence.from_words(x.words).to_conllu() for x in read_treebank(str(test)))
    pipeline = udpipe.Pipeline(loaded, "conllu", default, default, "conllu")
    parsed.write_text(pipeline.process(words), encoding="utf-8")
    report = Breakdown(align(str(test), str(parsed)), "ud").report()
    crossing = report["by_crossing"]["crossing"]["UAS"]
    print(f"UAS {report['UAS']:.2%}, LAS {report['LAS']:.2%}, crossing arcs found {crossing:.2%}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
