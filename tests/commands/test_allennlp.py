"""AllenNLP's three commands, run for real, away from the checkout's plugin file."""

import json

import pytest

from lstm_minus_allennlp.resources import find_config
from lstm_minus_allennlp.treebank.sentence import DEPREL, HEAD
from tests.helpers import DEV, FIXTURES, conllu, is_tree, read, run

PACKAGE = "--include-package", "lstm_minus_allennlp"


def test_train_evaluate_predict(tmp_path):
    def allennlp(*arguments):
        return run("allennlp", *arguments, *PACKAGE, cwd=tmp_path)

    data, model = FIXTURES / "zh/train.conll", "out/model.tar.gz"
    paths = {"train_data_path": str(data), "validation_data_path": str(data)}
    overrides = json.dumps({**paths, "trainer.num_epochs": 40})
    allennlp("train", find_config("ctb5"), "-s", "out", "--overrides", overrides)
    scores = json.loads(allennlp("evaluate", model, data).stdout)
    assert scores["LAS"] > 0.9 and {"UAS", "root_accuracy", "UEM", "LEM"} < set(scores)

    source = tmp_path / "input.conllu"
    source.write_text("# only a comment\n\n" + DEV.read_text().replace("\tDT\t", "\tNN\t"))
    allennlp("predict", model, source, "--use-dataset-reader", "--output-file", "parsed")
    before, after = (read(path.read_text()) for path in (source, tmp_path / "parsed"))
    for given, parsed in zip(before, after, strict=True):
        assert parsed == given.with_columns({x: parsed.column(x) for x in (HEAD, DEPREL)})
    assert is_tree(after[-1].heads)


def test_json_lines(archive, tmp_path):
    records = [
        {"id": 7, "words": ["Hold", "the", "rail", "!"], "tags": ["VERB", "DET", "NOUN", "PUNCT"]},
        {"sentence": "Hold the\nrail!"},
    ]
    (tmp_path / "in").write_text("".join(json.dumps(record) + "\n" for record in records))
    arguments = "in", "--output-file", "out", "--silent", "--batch-size", 2
    run("lstm-minus", "predict", archive("fast"), *arguments, cwd=tmp_path)
    first, second = map(json.loads, (tmp_path / "out").read_text().splitlines())
    assert first["id"] == 7 and first["heads"] == second["heads"] == [0, 3, 1, 1]
    assert second["words"] == first["words"] and second["upos"] == records[0]["tags"]


def test_evaluate_warns_of_what_cannot_be_right(archive, tmp_path):
    text = conllu([3, 4, 0, 3], ["nsbj", "obj", "root", "obj"]).replace("NOUN\t_", "_\tNN")
    (tmp_path / "gold").write_text(text)
    result = run("lstm-minus", "evaluate", archive("ptb_sd"), tmp_path / "gold", "--batch-size", 1)
    for warning in "not seen in training: nsbj", "never occur", "1 gold trees have crossing arcs":
        assert warning in result.stderr


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_bad_gold_ends_with_its_file_and_line(command, archive, tmp_path):
    (tmp_path / "gold").write_text(conllu([0]) + conllu(["_"]))
    arguments = {
        "train": ["ud", "-s", "out", "-o", '{"train_data_path": "gold"}'],
        "evaluate": [archive("ud"), "gold"],
    }[command]
    result = run("lstm-minus", command, *arguments, check=False, cwd=tmp_path)
    assert result.returncode == 1 and "Traceback" not in result.stderr + result.stdout
    assert result.stderr.splitlines()[-1].startswith("gold:3: HEAD is _")
