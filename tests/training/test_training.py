import json
import os

import pytest
import torch
from allennlp.commands.train import train_model_from_file

from lstm_minus_allennlp import InputError
from lstm_minus_allennlp.resources import find_config
from lstm_minus_allennlp.training import checkpointer
from lstm_minus_allennlp.training.schedulers import DecayBySteps, HalveOnDecline
from tests.helpers import DEV, ROOT, TRAIN, conllu, read, run, small_overrides, train

SHORT = {"trainer.num_epochs": 3, "validation_data_path": str(DEV)}


def same(first, second):
    return all(torch.equal(first[key], second[key]) for key in first if key != "temperatures")


@pytest.mark.parametrize("config", ["ud", "fast", "kg_transition"])
def test_the_seed_decides_the_model_and_dev_stays_out_of_it(config, tmp_path):
    first, second = (train(config, tmp_path / name, **SHORT) for name in "ab")
    other = train(config, tmp_path / "c", **SHORT, pytorch_seed=1)
    assert same(first.state_dict(), second.state_dict())
    assert not same(first.state_dict(), other.state_dict())
    assert "heron" not in first.vocab.get_token_to_index_vocabulary()


def test_bad_dev_data_is_found_before_the_first_step(tmp_path):
    (tmp_path / "dev").write_text(conllu([0]) + conllu([0, 3, 2]))
    with pytest.raises(InputError, match="dev:4: .*cycle"):
        train("ud", tmp_path / "out", validation_data_path=str(tmp_path / "dev"))
    assert "Beginning training" not in (tmp_path / "out/out.log").read_text()


def test_an_empty_training_file_is_refused(tmp_path):
    (tmp_path / "empty").touch()
    with pytest.raises(InputError, match="empty:1: the file has no sentences"):
        train("ud", tmp_path / "out", train_data_path=str(tmp_path / "empty"))


class Killed(BaseException):
    pass


@pytest.mark.parametrize("fatal_write", range(1, 8))
def test_recovery_from_a_kill_during_any_write(fatal_write, tmp_path, monkeypatch):
    # Epoch 0 is the best, since the loss is to be maximised; so best.th is easily lost.
    settings = {**SHORT, "trainer.validation_metric": "+loss", "validation_data_path": str(TRAIN)}
    save, writes = torch.save, []

    def save_or_die(state, target):
        writes.append(target)
        save(state, target)
        if len(writes) == fatal_write:
            if isinstance(target, str):
                os.truncate(target, 100)
            else:
                target.truncate(100)
            raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(torch, "save", save_or_die)
        train("kg_graph", tmp_path, **settings)
    overrides = small_overrides("kg_graph", **settings)
    model = train_model_from_file(find_config("kg_graph"), tmp_path, overrides, recover=True)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert (metrics["best_epoch"], metrics["epoch"]) == (0, 2)
    assert metrics["validation_loss"] < metrics["best_validation_loss"]
    unbroken = train("kg_graph", tmp_path / "unbroken", **settings).state_dict()
    assert same(unbroken, model.state_dict())
    assert same(unbroken, torch.load(tmp_path / checkpointer.BEST_WEIGHTS))


def test_two_processes_share_each_epoch_and_report_the_true_scores(tmp_path):
    settings = small_overrides("ud", **SHORT, distributed={"cuda_devices": [-1, -1]})
    settings["trainer.callbacks"] = ["review_data", "calibrate", "tests.training.spy.Spy"]
    del settings["trainer.cuda_device"]
    run("lstm-minus", "train", "ud", "-s", tmp_path, "-o", json.dumps(settings), cwd=ROOT)
    shares = [path.read_text().split() for path in tmp_path.glob("seen-*")]
    expected = [f"{epoch}:{x.line}" for epoch in range(3) for x in read(TRAIN.read_text())]
    assert len(shares) == 2 and sorted(sum(shares, [])) == sorted(expected)
    reported = json.loads((tmp_path / "metrics.json").read_text())
    run("lstm-minus", "evaluate", tmp_path / "model.tar.gz", DEV, "--output-file", tmp_path / "one")
    for name, value in json.loads((tmp_path / "one").read_text()).items():
        assert reported[f"best_validation_{name}"] == pytest.approx(value)


def test_schedules():
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    schedule = HalveOnDecline(optimizer)
    for score in 0.5, 0.6, 0.55, 0.7, 0.6, None:
        schedule.step(score)
    assert optimizer.param_groups[0]["lr"] == 0.25
    schedule = DecayBySteps(optimizer, factor=0.75, steps=5)
    for _ in range(10):
        schedule.step_batch()
    assert optimizer.param_groups[0]["lr"] == 0.75**2
