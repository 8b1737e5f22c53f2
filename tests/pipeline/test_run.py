"""The tiny run: all stages through real Kaldi."""

import re
from html.parser import HTMLParser

import numpy as np
import pytest

import miniatures
from helpers import execute, hiss, put, recipe, save, step
from hushvote.audio.reading import read
from hushvote.tools import find
from tiny import AWKWARD, SMALL_MODELS, Run

SYSTEMS = """mono0a tri1 tri2a tri2b tri3b cmn wf ss hmm hmm-mmse hd-p01 hd-p02 hd-p03 hd hd-star
hd-delta0 hd-delta1 hd-delta2 wfr cfr cfr-dev cfr-learnt hmm-mmse-unseen best best-all"""


def test_every_system_is_scored_and_the_recogniser_works(tiny_run):
    rows = tiny_run.table("wer.csv")
    assert list(rows[0]) == ["system", "set", "condition", "words", "sub", "del", "ins", "wer"]
    wers = {(row["system"], row["set"], row["condition"]): float(row["wer"]) for row in rows}
    assert set(wers) >= {
        (system, name, each)
        for system in SYSTEMS.split()
        for name in ("dev", "test")
        for each in ("clean", f"'{AWKWARD}")
    }
    assert wers["cmn", "test", "clean"] < 25
    assert all(
        float(row["wer"])
        == pytest.approx(100 * sum(int(row[each]) for each in ("sub", "del", "ins")) / int(row["words"]), abs=0.006)
        for row in rows
    )
    snrs = {row["method"]: float(row["snr_out"]) for row in tiny_run.table("snr.csv")}
    assert snrs["noisy"] == -5
    assert snrs["hmm-oracle"] > snrs["hmm"] > 0
    assert all(
        title in tiny_run.printed for title in ("Table 1", "Table 2", "Table 3", "Table 4", "Commit:", "cfr (oracle)")
    )


def test_the_tables_agree_with_the_ctms(tiny_run):
    row = next(
        row
        for row in tiny_run.table("wer.csv")
        if (row["system"], row["set"], row["condition"]) == ("cfr", "test", f"'{AWKWARD}")
    )
    (ctm,) = (tiny_run.work / "exp/systems/cfr").glob("test__*.ctm")
    assert step("score", tiny_run.work / "data/test_clean/text", ctm).stdout.startswith(f"%WER {float(row['wer']):.2f}")


def test_kaldi_can_read_the_data_dirs(tiny_run):
    (folder,) = (tiny_run.work / "data").glob("dev__*")
    assert (
        len(
            execute(
                [find("wav-to-duration"), f"scp:data/{folder.name}/wav.scp", "ark,t:-"], cwd=tiny_run.work
            ).stdout.split()
        )
        == 20
    )


def test_a_log_opens_with_its_command_and_ends_with_its_exit_code(tiny_run):
    logs = [path.read_text().splitlines() for path in (tiny_run.work / "exp/log").rglob("*.log")]
    assert len(logs) > 100
    assert all(
        "hushvote.jobs.worker" in lines[0] and lines[-1].startswith("# Ended with exit code 0") for lines in logs
    )


def test_the_page_stands_alone_and_names_stay_text(tiny_run):
    class Page(HTMLParser):
        tags, texts = [], []

        def handle_starttag(self, tag, attributes):
            self.tags.append(tag)
            assert all(value.startswith(("data:", "#")) for name, value in attributes if name in ("src", "href"))

        def handle_data(self, data):
            self.texts.append(data)

    results = tiny_run.work / "exp/results"
    Page().feed((results / "report.html").read_text())
    assert AWKWARD in Page.texts
    assert "audio" in Page.tags
    assert r"=é \$a\|\<b> 'c'" in (results / "RESULTS.md").read_text()
    assert r"=é \$a\textbar{}\textless{}b\textgreater{} 'c'" in (results / "tables.tex").read_text()
    assert (results / "figure1.pdf").read_bytes().startswith(b"%PDF")


def test_only_oracles_see_the_test_references(tiny_run, tmp_path):
    run = tiny_run.copy(tmp_path)
    text = run.folder / "corpus/test/text"
    put(text, re.sub(r"(?m)^(\S+) (\S+) .*", r"\1 \2 \2", text.read_text()))
    run()
    assert run.results()[0] != tiny_run.results()[0]
    for system in set(SYSTEMS.split()) - {"tri3b", "hd-star", "hd-delta0", "hd-delta1", "wfr", "cfr"}:
        for ctm in (run.work / "exp/systems" / system).glob("*.ctm"):
            assert ctm.read_bytes() == (tiny_run.work / ctm.relative_to(run.work)).read_bytes()


def test_a_list_of_snrs_and_an_own_front_end(tiny_run, tmp_path):
    run, weights = tiny_run.copy(tmp_path), put(tmp_path / "weights", "1")
    put(tmp_path / "copy.sh", 'case "$1$(ls "$1")" in *clean* | *dB*) exit 1 ;; esac; cp "$1"/* "$2"')
    arguments = (
        "--snr=30,-5",
        "--systems=copy",
        "--frontend-copy=sh copy.sh",
        "--frontend-copy-files=weights",
        "--nj=50",
    )
    assert "WER against SNR" in run(*arguments, cwd=tmp_path).stdout
    wers = {
        (row["system"], row["condition"]): float(row["wer"]) for row in run.table("wer.csv") if row["set"] == "test"
    }
    assert {system for system, _ in wers} == {"cmn", "tri3b", "copy"}
    assert wers["copy", f"'{AWKWARD}_-5dB"] == wers["cmn", f"'{AWKWARD}_-5dB"] > wers["cmn", f"'{AWKWARD}_30dB"]
    assert {row["snr_out"] for row in run.table("snr.csv")} == {"-5.0"}
    put(weights, "2")
    assert {output.split("/")[2] for output in run.would_run(*arguments, cwd=tmp_path) if "features" in output} == {
        "copy"
    }


def test_stage_0_lists_every_problem_at_once(tiny_run, tmp_path):
    run = Run(tiny_run.copy(tmp_path).folder, "fresh")
    corpus = run.folder / "corpus"
    put(corpus / "dev/text", (corpus / "dev/text").read_text() + "ghost BOO\n")
    put(corpus / "train/slt_090-001.flac", "not sound")
    put(run.folder / "lexicon.txt", (run.folder / "lexicon.txt").read_text().replace("MOVE M UW V", "MOVE"))
    save(run.folder / "noise/mute.wav", np.zeros(16000))
    save(run.folder / "noise/nan.wav", np.append(hiss(1), np.nan), subtype="FLOAT")
    said = run(f"--lm={put(tmp_path / 'lm', 'junk')}", ok=False).stderr
    for expected in (
        "dev/text:11: ghost",
        "train/wav.scp:2: ",
        "MOVE has no pronunciation",
        "mute is silent",
        "nan.wav",
        "not a whole ARPA",
    ):
        assert expected in said
    assert re.search(r"\d+ of \d+ train words \(1 distinct\) are not in the lexicon.*MOVE \(.*text:\d+\)", said)
    assert not (run.work / "data").exists()


def test_the_papers_config_on_miniature_corpora(tmp_path):
    miniatures.aurora4_and_wsj0(tmp_path / "aurora4", tmp_path / "wsj0")
    miniatures.timit(tmp_path / "timit")
    miniatures.noisex(tmp_path / "noisex")
    put(tmp_path / "small.conf", f'. "$recipe/conf/paper.conf"{SMALL_MODELS}hd_settings=1\n')
    run = Run(tmp_path, "work/small")

    def paper(*corpora, systems="hmm,wfr", **options):
        places = [f"--{name}-dir={name}" for name in corpora]
        return recipe("--config=small.conf", f"--systems={systems}", *places, cwd=tmp_path, **options)

    assert "--aurora4-dir is given without --wsj0-dir" in paper("aurora4", "timit", "noisex", ok=False).stderr
    done = paper("timit", "noisex")
    assert "leaves out the fusion paper's tables" in done.stderr
    assert "nothing above 4000 Hz" in done.stderr
    assert not run.table("wer.csv")
    assert {row["noise"] for row in run.table("snr.csv")} == {"volvo", "machinegun"}

    done = paper("timit", "noisex", "aurora4", "wsj0")
    assert "Aurora4 test has 10 utterances; the paper has 330" in done.stderr
    assert "Table 4. Fusion, as published" in done.stdout
    wers = {
        (row["system"], row["condition"]): float(row["wer"]) for row in run.table("wer.csv") if row["set"] == "test"
    }
    assert {("hmm", "airport"), ("wfr", "car")} <= wers.keys()
    assert wers["cmn", "clean"] < 25
    assert len(read(run.work / "data/noise/volvo/model.wav")) == pytest.approx(0.3 * 160000 * 16000 / 19980, abs=2)

    assert "hmm needs noises" in paper("aurora4", "wsj0", ok=False).stderr
    paper("aurora4", "wsj0", systems="wfr")
    assert not run.table("snr.csv")


def test_stage_0_refuses_training_audio_in_test_and_unasked_punctuation(tiny_run, tmp_path):
    run = Run(tiny_run.copy(tmp_path).folder, "fresh")
    corpus, text = run.folder / "corpus", (run.folder / "corpus/test/text").read_text()
    put(corpus / "test/text", text.replace("\n", ".\n"))
    assert "--normalise" in run(ok=False).stderr
    run("--normalise=basic", "--stop-stage=0")
    save(next(corpus.glob("test/*.flac")), read(next(corpus.glob("train/*.flac"))))
    for stage in (0, 1):
        assert "is the same sound as" in run("--normalise=basic", f"--stage={stage}", ok=False).stderr


def test_a_users_log_is_not_replaced(tiny_run, tmp_path):
    run = Run(tiny_run.copy(tmp_path).folder, "theirs")
    log = put(run.work / "exp/log/data/train.log", "mine")
    assert "train.log was not made by the recipe" in run(ok=False).stderr
    assert log.read_text() == "mine"
