import gzip
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.helpers import BIN, TRAIN, conllu, is_tree, read, run

CLEAN = TRAIN.read_text()
LARGE = CLEAN * 700  # several chunks
ASCII_LOCALE = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def start(*arguments, **options):
    command = [BIN / "lstm-minus", "parse", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, **options)


def test_standard_streams_in_any_locale(archive):
    text = "# 字\n\n" + conllu([0], words=["é\u2028字"]) + CLEAN
    result = run("lstm-minus", "parse", archive("ud"), input=text, env=ASCII_LOCALE)
    assert (result.stdout, result.stderr) == (text, "")


def test_text_becomes_valid_conllu(tmp_path):
    (tmp_path / "a.txt").write_text("Jo's ferry didn't\nleave. “Why not?” we asked.\n\n# 1 _ é")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(b"Gulls follow it."))
    (tmp_path / "empty.txt").touch()
    inputs = "a.txt", "empty.txt", "b.txt.gz"
    run("lstm-minus", "parse", "en_ewt", "-o", "out", *inputs, "--confidence", cwd=tmp_path)
    run("udvalidate", "--lang", "en", "--level", 2, tmp_path / "out")
    texts = [sentence.text for sentence in read((tmp_path / "out").read_text())]
    assert (texts[0], texts[-1]) == ("Jo's ferry didn't leave.", "Gulls follow it.")


def test_onto_itself_with_the_same_output_on_any_number_of_cores(archive, tmp_path):
    path = tmp_path / "columns.txt"
    path.write_text(LARGE.replace("ferry", "yrref"))
    path.chmod(0o640)
    alone = run("lstm-minus", "parse", archive("fast"), path, "-j", 1).stdout
    run("lstm-minus", "parse", archive("fast"), path, "-j", 3, "-o", path)
    assert path.read_text() == alone and len(read(alone)) == len(read(LARGE))
    assert path.stat().st_mode & 0o777 == 0o640 and list(tmp_path.iterdir()) == [path]


def test_a_late_error_leaves_the_old_output(archive, tmp_path):
    (tmp_path / "in").write_text(LARGE + "1\tbroken\n")
    (tmp_path / "out").write_text("old")
    arguments = archive("ud"), "in", "-o", "out", "-j", 2
    result = run("lstm-minus", "parse", *arguments, check=False, cwd=tmp_path)
    line = LARGE.count("\n") + 1
    assert result.returncode == 1
    assert result.stderr == f"in:{line}: expected 10 tab-separated columns, found 2\n"
    assert (tmp_path / "out").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_the_old_output(number, archive, tmp_path):
    (tmp_path / "out").write_text("old")
    process = start(archive("ud"), "-o", tmp_path / "out", "-j", "2", stdin=subprocess.PIPE)
    process.stdin.write(LARGE.encode())
    process.send_signal(number)
    assert process.communicate() == (b"", b"") and process.returncode == 128 + number
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_closed_pipe_ends_it_quietly(archive, tmp_path):
    (tmp_path / "in").write_text(LARGE)
    process = start(archive("ud"), tmp_path / "in")
    assert process.stdout.readline() == b"# newpar\n"
    process.stdout.close()
    assert process.stderr.read() == b"" and process.wait() == 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of kilobytes")
@pytest.mark.parametrize("config", ["ud", "biatt", "kg_transition"])
def test_a_long_sentence_among_short_ones_fits_in_memory(config, archive, tmp_path):
    (tmp_path / "in").write_text(CLEAN * 20 + conllu(range(1200)) + CLEAN)
    # A forked child starts with its parent's peak, so a small process stands between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = BIN / "lstm-minus", "parse", archive(config), "in", "-o", "out"
    assert int(run("python", "-c", measure, *command, cwd=tmp_path).stdout) < 2_000_000
    assert is_tree(max(read((tmp_path / "out").read_text()), key=len).heads)


def test_a_cluster_loses_nothing_when_a_worker_dies(archive, tmp_path):
    distributed = pytest.importorskip("distributed")
    inputs = [tmp_path / f"{number}.conllu" for number in range(8)]
    for path in inputs:
        path.write_text(f"# file = {path.name}\n" + CLEAN * 300)
    out = tmp_path / "out"
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        arguments = archive("ud"), *inputs, "--output-dir", out
        arguments += "--scheduler", cluster.scheduler_address
        process = start(*arguments)
        while not list(out.glob(".*.partial")) and process.poll() is None:
            time.sleep(0.01)
        assert process.poll() is None
        for worker in list(cluster.workers.values()):
            os.kill(worker.pid, signal.SIGKILL)
        assert process.wait() == 0, process.stderr.read()
        assert [x.read_text() for x in sorted(out.iterdir())] == [x.read_text() for x in inputs]

        (out / "3.conllu").unlink()
        written = {path: path.stat().st_mtime_ns for path in out.iterdir()}
        run("lstm-minus", "parse", *arguments)
    assert (out / "3.conllu").read_text() == inputs[3].read_text()
    assert written == {path: path.stat().st_mtime_ns for path in written}
