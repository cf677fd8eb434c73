"""
Build the models that models.json describes, and write their scores into it and into their cards.

usage: python pretrained/build.py TREEBANKS SOURCES WORK [NAME...]

README.md in this folder says what TREEBANKS and SOURCES hold. A step whose result is already in
WORK is not done again.
"""

import json
import subprocess
import sys
from pathlib import Path

import teacher_text
from cards import write_card
from pack import pack

from lstm_minus_allennlp import Parser
from lstm_minus_allennlp.parsing.archive import Archive
from lstm_minus_allennlp.resources import built_in_models
from lstm_minus_allennlp.treebank.conll import read_treebank
from lstm_minus_allennlp.treebank.sentence import FEATS

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "benchmarks"))

from raw_text import scores  # noqa: E402

LEXICON_WORDS = 200_000


def lstm_minus(*arguments):
    subprocess.run([Path(sys.executable).with_name("lstm-minus"), *map(str, arguments)], check=True)


def train(config, folder, settings, *options):
    if not (folder / "model.tar.gz").exists():
        lstm_minus("train", config, "--force", "-s", folder, "-o", json.dumps(settings), *options)


def taught_trees(name, recipe, data, treebanks, sources, work):
    """Fine-tune a transformer on the treebanks, and let it label more text."""
    text, trees, teacher = (work / f"{name}.{end}" for end in ("txt", "conllu", "teacher"))
    if not trees.exists():
        encoder = {"model.input_layer.model_name": recipe["teacher"]}
        train(HERE / "teacher.jsonnet", teacher, {**data, **encoder})
        held_out = (
            path
            for each in recipe["held_out"]
            for path in (treebanks / each).glob("*.conllu")
            if path.stem != "train"
        )
        if "text" in recipe:
            texts = (x.text for x in read_treebank(str(treebanks / recipe["text"])))
        else:
            texts = teacher_text.from_nltk(sources / "corpora")
        teacher_text.write_text(texts, text, held_out)
        lstm_minus("parse", teacher, text, "--format", "lines", "-o", trees)
    return str(trees)


def treebank_file(treebanks, name, part, recipe, work):
    path = treebanks / name / f"{part}.conllu"
    if name not in recipe.get("without_features", []):
        return str(path)
    copy = work / name / path.name
    copy.parent.mkdir(exist_ok=True)
    blocks = (x.with_columns({FEATS: "_" * len(x)}).to_conllu() for x in read_treebank(str(path)))
    copy.write_text("".join(blocks), encoding="utf-8")
    return str(copy)


def lexicon(source):
    if source.is_file():
        return source.read_text(encoding="utf-8").splitlines()
    from vectors import from_spacy

    return from_spacy(source)[0][:LEXICON_WORDS]


def train_model(name, model, treebanks, sources, work):
    from vectors import write_vectors

    recipe, language = model["recipe"], model["language"]
    gold, dev = (
        [treebank_file(treebanks, each, part, recipe, work) for each in recipe["treebanks"]]
        for part in ("train", "dev")
    )
    vectors, source = work / f"{language}.vec", sources / recipe["vectors"]
    source = source if source.exists() else recipe["vectors"]
    write_vectors(source, language, vectors, gold, recipe["dim"], recipe["words"])
    data = {"train_data_path": gold, "validation_data_path": dev}
    settings = {
        "dataset_reader.language": language,
        "model.input_layer.vectors": {"pretrained_file": str(vectors)},
        "trainer.num_epochs": recipe["epochs"],
        **recipe.get("settings", {}),
    }
    if "teacher" in recipe:
        taught = taught_trees(name, recipe, data, treebanks, sources, work)
        data["train_data_path"] = [*gold * recipe.get("gold_copies", 1), taught]
        settings["dataset_reader.model_labelled"] = [taught]
    config, path = work / f"{name}.jsonnet", json.dumps(str(HERE / "recipe.jsonnet"))
    config.write_text(f"(import {path}).{recipe['variant']}")
    train(config, work / name, {**data, **settings})


def trained_again(name, trained, changes, work):
    """A second run on the same data, which starts from the first one's weights."""
    config, folder = Archive.read(trained.read_bytes()).config, work / f"{name}.again"
    keys = "train_data_path", "validation_data_path", "dataset_reader"
    settings = {**{key: config[key] for key in keys}, **changes}
    train(work / f"{name}.jsonnet", folder, settings, "--from", trained)
    return folder / "model.tar.gz"


def publish(name, figures):
    models = built_in_models()  # read again, since builds may run side by side
    models[name]["scores"] = figures
    text = json.dumps(models, indent=2, ensure_ascii=False)
    (HERE / "models.json").write_text(text + "\n", encoding="utf-8")
    write_card(HERE / f"{name}.md", name, models[name], (HERE / f"{name}.tar.gz").stat().st_size)


def main(treebanks, sources, work, *names):
    treebanks, sources, work = (Path(path).resolve() for path in (treebanks, sources, work))
    work.mkdir(exist_ok=True)
    models = built_in_models()
    for name in names or models:
        model, trained, target = models[name], work / name / "model.tar.gz", HERE / f"{name}.tar.gz"
        if not trained.exists():
            train_model(name, model, treebanks, sources, work)
        if changes := model["recipe"].get("again"):
            trained = trained_again(name, trained, changes, work)
        words = model["recipe"].get("lexicon")
        pack(
            trained,
            target,
            words and lexicon(sources / words),
            "XPOS" not in model.get("absent", []),
        )
        publish(name, scores(Parser.load(target), treebanks / name / "test.conllu"))


if __name__ == "__main__":
    main(*sys.argv[1:])
