import json
import shutil

import numpy as np
import pytest
from allennlp.common import Params

from lstm_minus_allennlp import Parser
from lstm_minus_allennlp.parsing.archive import MANIFEST, TOKENIZER, Archive
from lstm_minus_allennlp.parsing.batch import Batch
from lstm_minus_allennlp.resources import find_config
from lstm_minus_allennlp.training.fine_tuning import FirstModel
from lstm_minus_allennlp.treebank.sentence import UPOS
from tests.helpers import FIXTURES, TRAIN, load_model, read, train, without_answers
from tests.training.forked import last_line, lstm_minus

# Model-labelled, in a scheme of its own: new words, tags, features, labels and lemmas.
NEW = """\
1\tthe\tTHE\tDET\tArt\tKind=Art\t2\tNMOD\t_\t_
2\tzebus\tzebu~\tANIMAL\tN\tKind=Herd\t3\tSUB\t_\t_
3\tgraze\tgraze\tVERB\tV\t_\t0\tTOP\t_\t_

"""


def fine_tune(config, model, folder, *options, text=NEW * 4, check=True, **overrides):
    (folder / "new.conllu").write_text(text)
    overrides = json.dumps({"train_data_path": "new.conllu", **overrides})
    arguments = config, "-s", "out", "--from", model, "-o", overrides, *options
    return lstm_minus("train", *arguments, cwd=folder, check=check)


def opened(path):
    return Archive.read(path.read_bytes())


@pytest.mark.parametrize("first", ["v1-fast", "v1-ud", "v1-kg_transition", "biaffine"])
def test_before_any_step_the_grown_model_scores_as_the_first_did(first, archive, tmp_path):
    path = FIXTURES / f"archives/{first}.tar.gz" if "v1" in first else archive(first)
    settings = {"trainer.optimizer.lr": 0, "trainer.num_epochs": 1, "trainer.callbacks": []}
    fine_tune("kg_graph", path, tmp_path, **settings)
    old, new = load_model(path), load_model(tmp_path / "out")
    labels = old.labels.size
    assert list(new.labels.names) == [*old.labels.names, "NMOD", "SUB", "TOP"]
    assert "zebus" in new.namespaces("tokens").ids
    batch = Batch(read(TRAIN.read_text() + NEW.replace("ANIMAL", "NOUN")), UPOS)
    before, after = old.network.score(batch), new.network.score(batch)
    if before.arcs is None:
        question = np.array([[0, 0, 1, 2, 3]])
        kept = [*range(1 + labels), *range(labels + 4, 2 * labels + 4)]
    else:
        question, kept = batch.given_heads().clip(min=0), list(range(labels))
    assert after.ask(question)[..., kept] == pytest.approx(before.ask(question), abs=1e-3)
    for name, column in before.columns.items():
        scores, grown = column(batch.places), after.columns[name](batch.places)
        assert grown[:, : scores.shape[1]] == pytest.approx(scores, abs=1e-3)


def test_a_new_scheme_is_learned_and_the_result_stands_alone(tmp_path):
    few = {"trainer.num_epochs": 2, "model.morphology.max_edits": 2}
    (tmp_path / "vectors").write_text("the 1 0 2\nferry 0 1 1\n")
    vectors = {"model.input_layer.vectors": {"pretrained_file": str(tmp_path / "vectors")}}
    old = NEW.replace("THE", "the").replace("zebus\tzebu~", "Oxen\tox")
    old = old.replace("graze\tgraze", "grazed\tgraze")
    (tmp_path / "old").write_text(TRAIN.read_text() + old)
    train("fast", tmp_path / "first", **few, **vectors, train_data_path=str(tmp_path / "old"))
    (tmp_path / "vectors").unlink()
    settings = {"trainer.num_epochs": 20, "trainer.optimizer.lr": 0.005}
    fine_tune("fast", "first", tmp_path, **settings)
    fine_tune("fast", "first", tmp_path, "--recover", **settings)
    first, second = (opened(tmp_path / name / "model.tar.gz") for name in ("first", "out"))
    assert second.files[TOKENIZER] == first.files[TOKENIZER] and MANIFEST in second.files
    assert second.config["trainer"]["num_epochs"] == 20
    edits = [list(x.namespaces("lemma_edit_labels").names) for x in (first, second)]
    assert len(edits[0]) == 3 and edits[1][:2] == edits[0][:2] and edits[0][2] not in edits[1]
    shutil.rmtree(tmp_path / "first")
    (gold,), (parsed,) = read(NEW), Parser.load(tmp_path / "out").parse([["the", "zebus", "graze"]])
    for column in "heads", "labels", "upos", "xpos", "feats", "lemmas":
        assert getattr(parsed, column) == getattr(gold, column)
    assert "replace the model" in last_line(fine_tune("fast", "out", tmp_path, "-f", check=False))
    assert (tmp_path / "out/model.tar.gz").exists()


def test_data_that_is_tokenized_otherwise_gets_its_own_tokenizer(archive, tmp_path):
    text = (FIXTURES / "zh/train.conll").read_text()
    glued = "".join(
        f"# text = {''.join(x.words)}\n" + x.to_conllu().replace("\t_\n", "\tSpaceAfter=No\n")
        for x in read(text)
    )
    fine_tune("fast", archive("fast"), tmp_path, text=glued, **{"trainer.num_epochs": 1})
    result = opened(tmp_path / "out/model.tar.gz")
    assert result.files[TOKENIZER] != opened(archive("fast")).files[TOKENIZER]


def test_the_rate_is_lower_the_more_the_first_model_gets_right(archive, tmp_path):
    (tmp_path / "new").write_text(NEW)
    first, config = FirstModel(str(archive("fast"))), Params.from_file(find_config("fast")).params
    known, unknown = (
        first.config_from(config, {"train_data_path": str(path)})["trainer"]["optimizer"]["lr"]
        for path in (TRAIN, tmp_path / "new")
    )
    assert 10 * known < unknown < config["trainer"]["optimizer"]["lr"]
    assert first.config_from(config, {})["trainer"]["optimizer"]["block"] == 0


@pytest.mark.parametrize("key", ["model.input_layer.buckets", "model.scorer.hidden_dim"])
def test_other_sizes_are_refused(key, archive, tmp_path):
    result = fine_tune("fast", archive("fast"), tmp_path, check=False, **{key: 512})
    assert "does not fit" in last_line(result)


def test_allennlps_from_archive_stands_alone_too(archive, tmp_path):
    first = shutil.copy(archive("fast"), tmp_path / "first.tar.gz")
    (tmp_path / "new").write_text(TRAIN.read_text() + NEW)
    model = {"type": "from_archive", "archive_file": str(first)}
    data = {"train_data_path": str(tmp_path / "new"), "trainer.num_epochs": 1}
    train("kg_graph", tmp_path / "out", model=model, **data)
    first.unlink()
    files = opened(tmp_path / "out/model.tar.gz").files
    assert files[TOKENIZER] == opened(archive("fast")).files[TOKENIZER] and MANIFEST in files
    gold = read(TRAIN.read_text())
    for precision in "int8", "bfloat16":  # with the graphs, and through torch
        parser = Parser.load(tmp_path / "out", overrides={"model.precision": precision})
        assert next(parser.parse(without_answers(gold))).heads == gold[0].heads
