"""What a change redoes, and what it does not."""

import pickle
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from helpers import ROOT, execute, put, recipe, save
from hushvote.audio.synthetic import generate
from hushvote.jobs.ledger import Ledger
from tiny import below


@pytest.fixture
def run(tiny_run, tmp_path):
    return tiny_run.copy(tmp_path)


@pytest.fixture
def checkout(tmp_path):
    """A copy of the recipe whose source can be edited."""
    root = tmp_path / "chéck out"
    for name in ("steps", "conf", "local"):
        shutil.copytree(ROOT / name, root / name)
    shutil.copy(ROOT / "run.sh", root)
    return root


def edit(path, old, new):
    assert old in path.read_text()
    put(path, path.read_text().replace(old, new))


def test_an_unchanged_run_loads_no_numerical_library(run):
    imported = run(env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "hushvote.stages.execution" in imported
    assert "numpy" not in imported


def test_moving_touching_commenting_and_rewording_redo_nothing(run, checkout):
    for path in run.folder.rglob("*"):
        path.touch()
    edit(checkout / "steps/hushvote/audio/stft.py", "def power", "# A comment.\ndef power")
    edit(checkout / "steps/hushvote/files.py", "save the file as UTF-8", "use UTF-8")
    assert not run.redone_by(root=checkout)


SPY = """
import sys
def spy(event, arguments):
    if event == "open" and str(arguments[0]).endswith((".wav", ".flac")) or (event, *arguments[:1]) == SOUNDFILE:
        print("OPENED", arguments[0])
SOUNDFILE = "import", "av"
sys.addaudithook(spy)
"""


def test_an_unchanged_run_opens_no_audio(run, tmp_path):
    run()
    environment = {"PYTHONPATH": str(put(tmp_path / "spy/sitecustomize.py", SPY).parent)}
    assert "OPENED" not in run(env=environment).stdout
    next(run.folder.glob("corpus/dev/*.flac")).touch()
    assert "OPENED" in run(env=environment).stdout


def test_adding_a_noise_decodes_only_that_condition_and_removing_it_restores_the_tables(run):
    few = "--systems=wf,hmm"
    run(few)
    before = run.results()
    added = save(run.folder / "noise/rumble.wav", generate("rumble")[:160000])
    redone = run.redone_by(few)
    assert not {name for name in below(redone, "exp") if name.startswith(("mono", "tri"))}
    decodes = [output.split("/")[2:4] for output in redone if output.startswith("exp/decode/")]
    assert {part for system, part in decodes if not system.startswith("hmm")} == {"dev_rumble", "test_rumble"}
    assert "rumble" in {row["condition"] for row in run.table("wer.csv")}
    added.unlink()
    run(few)
    assert run.results() == before


def test_changing_one_hd_setting_decodes_only_that_one(run, tmp_path):
    edit(grid := shutil.copy(ROOT / "conf/hd_grid.txt", tmp_path / "grid.txt"), "p01  20 ", "p01  30 ")
    redone = run.redone_by(f"--hd-grid={grid}", "--stop-stage=7")
    assert below(redone, "exp/decode") == below(redone, "exp/features") == {"hd-p01"}


def test_the_lattice_settings_leave_the_shared_first_passes_alone(run):
    sharing = "--systems=hd", "--share-first-passes=true"
    assert "shared their first passes" in run(*sharing).stdout
    forecast = run(*sharing, "--dry-run", "true", "--lattice-beam", "3.5").stdout
    assert "exp/decode/hd-p01" in forecast
    assert "exp/decode/tri3b-hd.shared" not in forecast
    assert "exp/decode/tri3b-hd.shared" in run(*sharing, "--dry-run", "true", "--first-passes", "5").stdout


def test_editing_wf_redoes_wf_and_its_fusions(run, checkout):
    edit(checkout / "steps/hushvote/frontends/filters/wiener.py", "each.floor_db / 20", "each.floor_db / 10")
    redone = run.would_run(root=checkout)
    assert below(redone, "exp/decode") == below(redone, "exp/features") == {"wf"}
    assert below(redone, "exp/systems") == {"wf", "wfr", "cfr", "cfr-dev", "cfr-learnt", "best", "best-all"}


def test_a_template_redoes_the_report_alone(run, checkout):
    edit(checkout / "steps/hushvote/report/templates/RESULTS.md", "Results on", "Findings on")
    assert run.would_run(root=checkout) == {"exp/results"}


def test_a_stale_or_missing_stage_stops_the_run(run):
    said = run("--stage=8", "--snr=3", ok=False).stderr
    assert "stage 1 is out of date" in said
    assert "setting snr changed" in said
    assert "--stage=1" in said
    assert "STALE" in run("--stage=10", "--snr=3", "--allow-stale=true").stdout
    assert "STALE" not in run("--stage=10").stdout
    shutil.rmtree(run.work / "exp/tri1")
    assert "stage 6 has not been run" in run("--stage=7", "--allow-stale=true", ok=False).stderr


def test_force_and_remembered_data(run):
    run("--stop-stage=0")
    before = run.stamps()
    fused = "wfr", "cfr", "cfr-dev", "cfr-learnt", "first-vote", "hmm-mmse-cross", "best", "best-all"
    execute([sys.executable, ROOT / "steps/fuse.py", "--force=true", run.arguments[0], run.arguments[-1]])
    assert {output for output, time in run.stamps().items() if before[output] != time} == {
        f"exp/systems/{name}" for name in fused
    } | {output for output in before if "-cross/" in output}


def test_advice_reproduces_the_experiment_and_another_corpus_does_not_replace_it(run, tmp_path):
    run("--stop-stage=0")
    shutil.rmtree(run.work / "data/lang_test")
    advice = re.search("Run it first: (.*)", recipe(run.arguments[-1], "--stage=7", cwd=tmp_path, ok=False).stderr)[1]
    assert {*run.arguments} <= {*shlex.split(advice)}
    before = run.stamps()
    execute(["bash", "-c", advice], cwd="/")
    assert {output for output, time in run.stamps().items() if before.get(output) != time} == {"data/lang_test"}
    assert "would run" not in recipe(run.arguments[-1], "--dry-run=true", cwd=tmp_path).stdout

    put(tmp_path / "other.conf", '. "$recipe/conf/demo.conf"; demo_sentences=1')
    for path in run.folder.glob("work/data/*/text"):
        put(path, path.read_text().replace("-00", "_00"))
    assert "another corpus" in recipe(run.arguments[-1], "--config=other.conf", cwd=tmp_path, ok=False).stderr


def test_a_config_is_read_once(run):
    config = run.folder / "tiny.conf"
    editing = f"--frontend-x=echo snr=3 >>{shlex.quote(str(config))}; copy() {{ cp $1/* $2; }}; copy".replace(
        "$1/* $2", '"$1"/* "$2"'
    )
    said = run(editing, "--systems=cmn").stdout
    assert "snr=3" in config.read_text()
    assert "snr=15:25" in said and "15 to 25 dB" in said


@pytest.mark.parametrize("command", ["cat $DATA/{} |", 'cd "$DATA" && cat {} |'])
def test_a_change_behind_a_pipe_is_noticed_but_dither_is_not(run, tmp_path, command):
    scp, data = run.folder / "corpus/dev/wav.scp", shutil.copytree(run.folder / "corpus/dev", tmp_path / "data")
    lines = [line.split() for line in scp.read_text().splitlines()]
    dithered = f"{lines[0][0]} cat $DATA/{lines[0][1]} <(printf 'TAG%125s' $RANDOM$RANDOM) |\n"
    put(scp, dithered + "".join(f"{key} {command.format(file)}\n" for key, file in lines[1:]))
    stage_0 = {"env": {"DATA": str(data)}}
    assert run.redone_by("--stop-stage=0", **stage_0) == {"data/dev_clean"}
    assert not run.would_run("--stop-stage=0", **stage_0)
    save(data / lines[-1][1], generate("surf")[:16000])
    assert run.would_run("--stop-stage=0", **stage_0) == {"data/dev_clean"}


GAIN = """import glob, os, sys, soundfile
gain = float(open(sys.argv[1].removeprefix("--model=")).read()) * 1.0
for path in glob.glob(glob.escape(sys.argv[2]) + "/*"):
    soundfile.write(os.path.join(sys.argv[3], os.path.basename(path)), gain * soundfile.read(path)[0], 16000, "FLOAT")
"""


def test_a_change_behind_a_front_ends_command_is_noticed(run, tmp_path):
    module, weights = put(tmp_path / "lib/mymod.py", GAIN), put(tmp_path / "w.txt", "0.5")
    program = put(tmp_path / "bin/mine", f'#!/bin/sh\nexec {sys.executable} -B -m mymod "$@"\n')
    program.chmod(0o755)
    config = run.folder / "tiny.conf"
    put(config, f"{config.read_text()}export PATH={program.parent}:$PATH PYTHONPATH={module.parent}\n")
    arguments = "--frontend-mine=mine --model=w.txt", "--systems=cmn", "--stop-stage=4"
    run(*arguments, cwd=tmp_path)
    assert not run.would_run(*arguments, cwd=tmp_path)
    for path, old, new in ((weights, "0.5", "0.4"), (module, "1.0", "0.9"), (program, "exec", "exit;")):
        edit(path, old, new)
        assert below(run.would_run(*arguments, cwd=tmp_path), "exp/snr/results") == {"mine"}
        edit(path, new, old)


def test_jobs_declare_all_the_code_that_they_run(run, monkeypatch, tmp_path):
    """One job for each class and front-end."""
    monkeypatch.chdir(run.work)
    ledger, jobs = Ledger(), {}
    for path in sorted(run.work.glob("exp/log/**/*.job")):
        job = pickle.loads(path.read_bytes()).jobs[0]
        jobs.setdefault(ledger.classes_of(job), job)
    assert len(jobs) > 25
    for number, (classes, job) in enumerate(jobs.items()):
        called = set()

        def note(frame, event, _, called=called):
            if event == "call" and frame.f_globals.get("__name__", "").startswith("hushvote."):
                called.add((frame.f_globals["__name__"], frame.f_code.co_qualname.split(".")[0]))

        (out := Path(f"scratch{number}")).mkdir()
        sys.setprofile(note)
        try:
            job.run(out)
        finally:
            sys.setprofile(None)
        on_import = {"_compile", "exact", "vectorised", "cache", "setting", "__create_fn__"}
        functions = {
            (module, name) for module, name in called if name.lstrip("_")[0].islower() and name not in on_import
        }
        assert functions <= ledger.code.reached_from(classes).keys(), job.output
