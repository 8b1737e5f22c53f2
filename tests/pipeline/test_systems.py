"""The page of systems, and what users add to it."""

import re

import pytest

from helpers import ROOT, options_from, put
from hushvote.errors import Problems, UserError
from hushvote.experiment.config import read_request
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.inputs import find_inputs


def experiment(*arguments):
    options = options_from(*arguments)
    return Experiment(
        read_request(arguments), options, find_inputs(options, Problems(), may_download=False, may_fetch_models=False)
    )


def members(*arguments):
    return {system.name: [each.name for each in system.members] for system in experiment(*arguments).systems}


def test_a_name_means_one_thing_and_no_option_is_dropped():
    assert members("--systems=best")["best"] == members()["best"] == members("--frontend-x=true")["best"]
    assert set(members("--systems=wf", "--frontend-x=true")) == {"cmn", "tri3b", "wf", "x"}
    assert "wf-cross" in members("--systems=wf", "--cross-adapted=wf")


def test_oracles_are_those_with_an_oracle_among_their_members(tmp_path):
    page = put(tmp_path / "mine.toml", '[a]\nfuse = ["cmn", "cfr"]\n[b]\npick = ["a", "wf"]\n[c]\nfuse = ["cmn", "hd"]')
    oracles = {system.name for system in experiment(f"--systems-file={page}").systems if system.is_oracle}
    assert oracles == {"hd-star", "hd-delta0", "hd-delta1", "wfr", "cfr", "a", "b"}


@pytest.mark.parametrize(
    ("page", "argument", "cause"),
    [
        ("", "--cross-adapted=hmm-mse", "no front-end called hmm-mse"),
        ("", "--stationary-noises=rumbel", "no noise called rumbel"),
        ("", "--systems=cfr-dv", "did you mean cfr-dev"),
        ("", "--baseline=nothing", "--baseline: this run has no"),
        ("", "--frontend-best=true", "best is taken"),
        ('[wf]\nfront_end = "ss"', "--nj=1", "already a system"),
        ('[a]\nfuse = ["cmn", "b"]\n[b]\nfuse = ["a"]', "--nj=1", "member of itself: a > b > a"),
        ('[a]\nfuse = ["cmn", "wff"]', "--nj=1", r"\[a\]: this run has no system called wff"),
        ('[a]\nfuse = "cmn"', "--nj=1", "must be a list"),
        ('[a]\nfuse = ["cmn"]\nrule = "best"', "--nj=1", "rule must be one of"),
        ('[a]\nfuse = ["cmn"]\nrules = "frequency"', "--nj=1", "rules does not go with fuse"),
        ('["../a"]\nsame_as = "cmn"', "--nj=1", "another name"),
    ],
)
def test_mistakes_are_named(tmp_path, page, argument, cause):
    with pytest.raises(UserError, match=cause):
        experiment(f"--systems-file={put(tmp_path / 'mine.toml', page)}", argument)


def test_a_front_end_and_a_fusion_from_a_config_alone_are_in_every_table(tiny_run, tmp_path):
    run = tiny_run.copy(tmp_path)
    strong = '[wf-strong]\nmethod = "wf"\npast = 0.98\nfloor_db = -20\nnoise_seconds = 2\n'
    put(tmp_path / "presets.toml", (ROOT / "conf/frontends.toml").read_text() + strong)
    put(tmp_path / "mine.toml", '[mine]\nabout = "my own vote"\nfuse = ["hd-plus", "wf-strong", "hd-star"]\n')
    put(tmp_path / "copy.sh", 'cp "$1"/* "$2"')
    config = run.folder / "tiny.conf"
    put(
        config,
        config.read_text() + 'frontend_hd_plus="sh copy.sh" presets=presets.toml systems_file=mine.toml systems=mine\n',
    )
    run(cwd=tmp_path)
    page = (run.work / "exp/results/report.html").read_text()
    tables = dict(re.findall(r'(?s)id="table-([\w-]+)"(.*?)</table>', page))
    for key in ("ranking", "conditions", "choices"):
        assert '"row">mine <span class="mark">oracle' in tables[key]
    for key in ("ranking", "conditions", "choices", "hmm", "si-sdr", "estoi"):
        assert '"row">hd-plus<' in tables[key] and '"row">wf-strong<' in tables[key]
    assert "my own vote" in tables["conditions"]
    assert 'aria-label="hd-plus: ' in page and 'aria-label="wf-strong: ' in page
    for name in ("wer.csv", "intervals.csv"):
        assert {"mine", "hd-plus", "wf-strong"} <= {row["system"] for row in run.table(name)}
