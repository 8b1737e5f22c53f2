from pathlib import Path

import pytest

from helpers import ROOT, SAVED_AS, options_from, put, recipe
from hushvote.errors import UserError
from hushvote.experiment.config import read_request
from hushvote.experiment.options import KNOWN


def test_kaldi_manners_and_who_wins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("stage", "9")
    put(tmp_path / "my.conf", '. "$recipe/conf/an4.conf"\nnj=3\nsnr=1\nnoises=(car "a bus")\n')
    options = options_from(*["--config", "my.conf", "--snr", "-5:5,0", "--stop_stage=4", "--noise-dir", "n"])
    assert (options.nj, options.snr, options.stage, options.stop_stage) == (3, ((-5, 5), (0, 0)), 0, 4)
    assert (options.corpus, options.noises) == ("an4", ("car", "a bus"))
    assert (options.work_dir, options.noise_dir) == (tmp_path / "work/my", tmp_path / "n")
    assert options_from(*["--config", "conf/an4.conf"]).work_dir == tmp_path / "work/an4"
    assert options_from(*["--corpus-dir", "c"]).config.name == "own.conf"


@pytest.mark.parametrize("saved", SAVED_AS)
def test_configs_as_people_save_them(tmp_path, saved):
    config = put(
        tmp_path / "a.conf", SAVED_AS[saved]('snr=-5:5 # low\nexport nj=7\nnoises="car, é"\nkeep_audio=true\n')
    )
    options = options_from(*[f"--config={config}"])
    assert (options.snr, options.nj, options.noises, options.keep_audio) == (((-5, 5),), 7, ("car", "é"), True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nosies=car", "variable nosies .* did you mean noises"),
        ("export nosies=car", "did you mean noises"),
        ("KALDI_ROOT=/opt/kaldi", "export it"),
        ("nj = 3", ":2: write name=value"),
        ("systems=cmn ss", ":2: write name=value"),
        ("noises=“car”", ":2: .* plain quotes"),
        ("stop-stage=3", "line 2: stop-stage=3: command not found"),
        ("noises=$undefined", "unbound"),
        ("snr=15:5", "LOW:HIGH"),
        ("force=yes", "true or false"),
        ("nj=0", "at least 1"),
        ("stage=5 stop_stage=2", "is after"),
    ],
)
def test_a_bad_config_is_refused(tmp_path, line, cause):
    with pytest.raises(UserError, match=cause):
        options_from(*[f"--config={put(tmp_path / 'a.conf', f'# first{chr(10)}{line}')}"])


def test_every_shipped_config_loads():
    configs = list((ROOT / "conf").glob("*.conf"))
    assert (
        len({options_from(*[f"--config={each}"]).work_dir for each in configs if each.name != "mfcc.conf"})
        == len(configs) - 1
    )


def test_help_and_mistakes_come_before_any_work(tmp_path):
    text = recipe("--help").stdout
    assert all(f"--{name.replace('_', '-')} " in text for name in KNOWN)
    assert all(f"Stage {number}:" in text for number in range(11))
    assert "unknown option --stag; did you mean stage" in recipe("--stag", "1", cwd=tmp_path, ok=False).stderr
    assert "--force needs a value" in recipe("--force", cwd=tmp_path, ok=False).stderr
    assert "is not in KALDI_ROOT" in recipe(cwd=tmp_path, ok=False, env={"KALDI_ROOT": str(tmp_path)}).stderr
    assert "would run exp/results" in recipe("--dry-run", "true", cwd=tmp_path).stdout
    assert not list(Path(tmp_path).iterdir())


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('[best]\nmethod = "cmn"', "another name"),
        ('[mine]\nmethod = "hmm-mmse"', "needs features, which is mel or fine"),
        ("[mine]", "needs a method"),
        ('[mine]\nmethod = "wf"\nfloor_db = "-8"', "[mine]: floor_db must be a number"),
        ('[mine]\nmethod = "hmm"\nfeatures = "cepstra"\nsnrs = 5', "snrs must be a list"),
    ],
)
def test_a_bad_preset_is_refused(tmp_path, table, cause):
    presets = put(tmp_path / "presets.toml", (ROOT / "conf/frontends.toml").read_text() + table)
    assert cause in recipe(f"--presets={presets}", "--dry-run=true", cwd=tmp_path, ok=False).stderr


def test_a_config_is_ordinary_shell(tmp_path):
    put(tmp_path / "more.sh", "level=3\nsnr=$level\n")
    config = put(
        tmp_path / "a.conf",
        """data=/corpora; noise_dir=$data/noise
        export KALDI_ROOT=/opt/kaldi LD_LIBRARY_PATH=$LD_LIBRARY_PATH:/opt/lib train_cmd=run.pl
        . "$(dirname "${BASH_SOURCE[0]}")/more.sh"
        cores=2; nj=$((cores * 2))
        [ -f absent.sh ] && . absent.sh""",
    )
    options = options_from(f"--config={config}")
    assert (options.noise_dir, options.snr, options.nj) == (Path("/corpora/noise"), ((3, 3),), 4)
    assert read_request([f"--config={config}"]).environment["KALDI_ROOT"] == "/opt/kaldi"
    assert "is not in KALDI_ROOT (/opt/kaldi)" in recipe(f"--config={config}", cwd=tmp_path, ok=False).stderr
