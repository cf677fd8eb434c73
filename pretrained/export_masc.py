"""
Write MASC, the open part of the American National Corpus, as text with a sentence on each line.
Sentences that also occur in the HELD_OUT treebank files are left out.

usage: python pretrained/export_masc.py MASC_TAGGED OUTPUT [HELD_OUT...]
needs: NLTK's `masc_tagged` folder (python -m nltk.downloader masc_tagged). Its tags are not used.
"""

import re
import sys
from pathlib import Path

from lstm_minus_allennlp.treebank.conll import read_treebank


def letters(text):
    return re.sub(r"\W", "", text.lower())


def join(words):
    text = " ".join(words).replace("``", '"').replace("''", '"')
    text = re.sub(r" ’ (?=(t|s|m|d|ll|re|ve)\b)", "’", text)
    text = re.sub(r" (?=[.,;:!?%)\]]|n['’]t\b|['’](s|m|d|ll|re|ve)\b)", "", text)
    text = re.sub(r"(?<=[$(\[“]) | (?=”)", "", text)
    return re.sub(r'" (.+?) "', r'"\1"', text)


def main(folder, output, *held_out):
    seen = {letters("".join(x.words)) for path in held_out for x in read_treebank(path)}
    with open(output, "w", encoding="utf-8") as stream:
        for path in sorted(Path(folder).glob("*/*.txt")):
            for line in path.read_text(encoding="utf-8", errors="ignore").split("\n"):
                words = [token.rpartition("_")[0] for token in line.split()]
                text = join(filter(None, words))
                if 2 <= len(words) <= 70 and letters(text) not in seen:
                    seen.add(letters(text))
                    print(text, file=stream)


if __name__ == "__main__":
    main(*sys.argv[1:])
