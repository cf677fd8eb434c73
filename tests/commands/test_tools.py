"""The commands that need no model."""

import json
import os

import pytest

from tests.helpers import TRAIN, run


@pytest.fixture
def lstm_minus(tmp_path):
    (tmp_path / "$a^$").write_text(TRAIN.read_text().replace("\tobj\t", "\tiobj\t"))

    def run_without_torch(*arguments, **options):
        environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
        result = run("lstm-minus", *arguments, cwd=tmp_path, env=environment, **options)
        assert "argparse" in result.stderr and " torch\n" not in result.stderr
        return result

    return run_without_torch


def test_help_and_configs(lstm_minus):
    assert "evaluate" in lstm_minus("--help").stdout
    assert "fast.jsonnet" in os.listdir(lstm_minus("configs").stdout.strip())


def test_score(lstm_minus):
    report = json.loads(lstm_minus("score", TRAIN, "$a^$", "--json").stdout)
    assert report["UAS"] == 1 and report["LAS"] == 1 - 8 / report["by_rule"]["ud"]["words"]
    assert "obj -> iobj" in lstm_minus("score", TRAIN, "$a^$").stdout


def test_compare(lstm_minus, tmp_path):
    report = json.loads(lstm_minus("compare", TRAIN, "$a^$", TRAIN, "--json").stdout)
    uas, las = report["differences"]
    assert uas["p_value"] == 1 and las["p_value"] < 0.05 and las["interval"][0] > 0
    assert "Holm" in lstm_minus("compare", TRAIN, "$a^$", TRAIN, "--plot", "plot.png").stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_draw(lstm_minus, tmp_path):
    assert lstm_minus("draw", "$a^$", "--gold", TRAIN, "-n", 2).stdout.count("✗") == 1
    for name, start in ("trees.svg", "<svg"), ("trees.html", "<!DOCTYPE html>"):
        lstm_minus("draw", "-o", name, input=TRAIN.read_text())
        assert (tmp_path / name).read_text().startswith(start)
    assert "is an input" in lstm_minus("draw", "$a^$", "-o", "$a^$", check=False).stderr


def test_a_skipped_install_line_is_shown():
    script = (
        "import sys; sys.modules['allennlp'] = None; sys.argv[1:] = ['parse', 'en_ewt'];"
        "from lstm_minus_allennlp.commands.main import main; main()"
    )
    result = run("python", "-c", script, check=False)
    assert result.stderr.endswith("pip install --no-deps allennlp==2.10.1\n")
