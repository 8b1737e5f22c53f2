"""What a change redoes, and what it does not."""

import json
import shutil
import sys

import pytest

from helpers import ROOT, execute, put, save
from hushvote.audio.synthetic import generate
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


def without_second_pass(outputs, folder):
    """`best`'s second pass adapts to a fusion, so it follows any system whose change alters that."""
    return {name for name in below(outputs, folder) if not name.endswith("-cross")}


def edit(path, old, new):
    assert old in path.read_text()
    put(path, path.read_text().replace(old, new))


def test_moving_touching_and_commenting_redo_nothing(run, checkout):
    for path in run.folder.rglob("*"):
        path.touch()
    edit(checkout / "steps/hushvote/audio/stft.py", "def power", "# A comment.\ndef power")
    assert not run.redone_by(root=checkout)


SPY = """
import sys
def spy(event, arguments):
    if event == "open" and str(arguments[0]).endswith((".wav", ".flac")) or (event, *arguments[:1]) == SOUNDFILE:
        print("OPENED", arguments[0])
SOUNDFILE = "import", "soundfile"
sys.addaudithook(spy)
"""


def test_an_unchanged_run_opens_no_audio(run, tmp_path):
    run()
    environment = {"PYTHONPATH": str(put(tmp_path / "spy/sitecustomize.py", SPY).parent)}
    assert "OPENED" not in run(env=environment).stdout
    next(run.folder.glob("corpus/dev/*.flac")).touch()
    assert "OPENED" in run(env=environment).stdout


def test_adding_a_noise_decodes_only_that_condition_and_removing_it_restores_the_tables(run):
    before = run.results()
    added = save(run.folder / "noise/rumble.wav", generate("rumble")[:160000])
    redone = run.redone_by()
    assert not {name for name in below(redone, "exp") if name.startswith(("mono", "tri"))}
    decodes = [output.split("/")[2:4] for output in redone if output.startswith("exp/decode/")]
    assert {part for system, part in decodes if not system.startswith("hmm")} == {"dev_rumble", "test_rumble"}
    assert "rumble" in {row["condition"] for row in run.table("wer.csv")}
    added.unlink()
    run()
    assert run.results() == before


def test_changing_one_hd_setting_decodes_only_that_one(run, checkout):
    edit(checkout / "conf/hd_grid.txt", "p01  20 ", "p01  30 ")
    redone = run.redone_by(root=checkout)
    assert without_second_pass(redone, "exp/decode") == below(redone, "exp/features") == {"hd-p01"}


def test_the_lattice_settings_leave_the_shared_first_passes_alone(run):
    forecast = run("--dry-run", "true", "--lattice-beam", "3.5").stdout
    assert "exp/decode/hd-p01" in forecast
    assert "exp/decode/hd-matched" not in forecast
    assert "exp/decode/hd-matched" in run("--dry-run", "true", "--first-passes", "5").stdout


def test_editing_wf_redoes_wf_and_its_fusions(run, checkout):
    edit(checkout / "steps/hushvote/frontends/wf.py", "each.floor_db / 20", "each.floor_db / 10")
    redone = run.redone_by(root=checkout)
    assert without_second_pass(redone, "exp/decode") == below(redone, "exp/features") == {"wf"}
    assert without_second_pass(redone, "exp/systems") == {"wf", "wfr", "cfr", "cfr-dev", "best"}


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
    execute([sys.executable, ROOT / "steps/fuse.py", "--force=true", run.arguments[0], run.arguments[-1]])
    assert {output for output, time in run.stamps().items() if before[output] != time} == {
        f"exp/systems/{name}" for name in ("wfr", "cfr", "cfr-dev")
    }


LOADED = """
import json, sys
from hushvote.jobs import worker
before = set(sys.modules)
worker._call(json.load(open(sys.argv[1])))
modules = [name for name in set(sys.modules) - before if not hasattr(sys.modules[name], "__path__")]
print(json.dumps([name for name in modules if name.startswith("hushvote.")]))
"""


def test_units_declare_every_module_that_they_load(run):
    """One job for each task and front-end, each in a new process."""
    jobs = {}
    for path in sorted((run.work / "exp/log").rglob("*.json")):
        job, output = json.loads(path.read_text()), path.relative_to(run.work / "exp/log").with_suffix("")
        if (stamp := run.work / output / ".unit.json").exists() or job["batch"]:
            stamp = stamp if stamp.exists() else run.work / str(output).replace("/hd/", "/hd-p01/") / ".unit.json"
            if stamp.exists():
                jobs.setdefault((job["task"], job["calls"][0]["values"].get("method")), (path, stamp))
    assert len(jobs) > 25
    for path, stamp in jobs.values():
        done = execute([sys.executable, "-c", LOADED, path], cwd=run.work, env={"PYTHONPATH": str(ROOT / "steps")})
        declared = {part.removeprefix("code ") for part in json.loads(stamp.read_text())["fingerprint"]}
        assert set(json.loads(done.stdout.splitlines()[-1])) <= declared, path
