"""The recipe's options: each one's default, type and help. This runs before set-up, on the standard library alone."""

import argparse
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from hushvote.cli import NORMALISE_HELP, boolean, count, decibels, number, share, snr_range
from hushvote.commands import Command
from hushvote.files import Page
from hushvote.transcripts.normalising import NORMALISATIONS

Size = tuple[int, int]
LAST_STAGE = 10


def path(text: str) -> Path | None:
    return Path(os.path.abspath(os.path.expanduser(text))) if text else None  # noqa: PTH100, PTH111


def names(text: str) -> tuple[str, ...]:
    """A list with commas or, if it has none, with spaces."""
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.split("," if "," in text else None)))))


def size(text: str) -> Size:
    if not (match := re.fullmatch(r"([1-9]\d*)[x×]([1-9]\d*)", text)):
        raise argparse.ArgumentTypeError(f"expected two numbers such as 5x5, not '{text}'")
    return int(match[1]), int(match[2])


def search(text: str) -> tuple[float, int]:
    beam, _, max_active = text.partition("/")
    return number(float, 1)(beam), number(int, 201)(max_active)


def snrs(text: str) -> tuple[tuple[float, float], ...]:
    return tuple(dict.fromkeys(map(snr_range, names(re.sub(r"\s*:\s*", ":", text)) or [text])))


def shares(text: str) -> tuple[float, ...]:
    return tuple(map(share, names(text) or [text]))


def size_if_given(text: str) -> Size | None:
    return size(text) if text else None


def words(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def one_of(*choices: str) -> Callable[[str], str | None]:
    def parse(text: str) -> str | None:
        if text and text not in choices:
            raise argparse.ArgumentTypeError(f"expected {', '.join(choices[:-1])} or {choices[-1]}, not '{text}'")
        return text or None

    return parse


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


COMMON, RUNNING = "The experiment", "Running it"
DATA, FRONT_ENDS, KALDI = "More about the data", "Front-ends and their models", "Kaldi's models and decoding"
GROUPS = (COMMON, RUNNING, DATA, FRONT_ENDS, KALDI)  # those of RUNNING change no result, and are not remembered


@dataclass(frozen=True)
class Option:
    group: str
    default: str
    parse: Callable[[str], Any]
    help: str
    is_data: bool  # a place of the data, which a resumed run remembers even under another config
    is_page: bool  # a file of settings, which is read once, with the options


def option(group: str, default: str, parse: Callable[[str], Any], text: str, *, is_data: bool = False) -> Any:
    return field(metadata={"option": Option(group, default, parse, text, is_data, is_page=False)})


def page(group: str, default: str, text: str) -> Any:
    return field(metadata={"option": Option(group, default, path, text, is_data=False, is_page=True)})


@dataclass(frozen=True, kw_only=True)
class Options:
    config: Path = option(
        COMMON, "", path, "a shell file of options; conf/demo.conf, or conf/own.conf with --corpus-dir"
    )
    work_dir: Path = option(COMMON, "", path, "where data/ and exp/ go; by default work/<the config's name>")
    corpus_dir: Path | None = option(COMMON, "", path, "your speech; see docs/your-data.md for its forms", is_data=True)
    noise_dir: Path | None = option(COMMON, "", path, "each audio file or subfolder is a noise", is_data=True)
    noises: tuple[str, ...] = option(
        COMMON, "", names, "the noises to add, in order; by default all, and none adds none"
    )
    snr: tuple[tuple[float, float], ...] = option(
        COMMON, "5:15", snrs, "dB: a range to draw from, a value, or a list such as -5,0,5"
    )
    systems: tuple[str, ...] = option(
        COMMON, "", names, "those of conf/systems.toml to run; `default` stands for the usual"
    )
    systems_file: Page | None = page(COMMON, "", "more systems, written as in conf/systems.toml")
    baseline: str = option(COMMON, "", str, "the system that the report compares with; by default cmn")
    normalise: str | None = option(COMMON, "", one_of(*NORMALISATIONS), NORMALISE_HELP)

    stage: int = option(RUNNING, "0", number(int, 0, LAST_STAGE), "the first stage to run")
    stop_stage: int = option(RUNNING, str(LAST_STAGE), number(int, 0), "the last stage to run")
    nj: int = option(RUNNING, "", count, "jobs at once, or array tasks on a cluster; by default the cores")
    cmd: tuple[str, ...] = option(
        RUNNING, "local", words, "local, `slurm [sbatch options]`, or a Kaldi launcher such as queue.pl"
    )
    nfs_wait: float = option(RUNNING, "60", number(float, 0), "seconds to wait for the output of an ended cluster job")
    setup_only: bool = option(RUNNING, "false", boolean, "stop after installing")
    dry_run: bool = option(RUNNING, "false", boolean, "only print what would run")
    force: bool = option(RUNNING, "false", boolean, "redo the chosen stages, even over another corpus's results")
    allow_stale: bool = option(RUNNING, "false", boolean, "go on from out-of-date stages, and mark the results")

    corpus: str = option(
        DATA, "own", one_of("demo", "an4", "own", "paper"), "without --corpus-dir: demo makes one, an4 downloads it"
    )
    noisex_dir: Path | None = option(DATA, "", path, "noises for the HMM paper's experiment", is_data=True)
    timit_dir: Path | None = option(DATA, "", path, "TIMIT, for conf/paper.conf", is_data=True)
    aurora4_dir: Path | None = option(DATA, "", path, "Aurora4, for conf/paper.conf", is_data=True)
    wsj0_dir: Path | None = option(DATA, "", path, "WSJ0, for conf/paper.conf", is_data=True)
    lexicon: Path | None = option(DATA, "", path, "in place of the corpus's lexicon or CMUdict", is_data=True)
    lm: Path | None = option(DATA, "", path, "an ARPA model; by default a bigram of the training text", is_data=True)
    vocabulary: int = option(DATA, "5000", count, "decode with at most this many of the LM's likeliest words")
    language: str = option(DATA, "", str, "for Whisper, such as de; by default en with --normalise english, else found")
    downloads: Path = option(DATA, "{conf}/downloads.txt", path, "where open data comes from when no folder is given")
    demo_sentences: int = option(DATA, "20", count, "sentences for each of the demo's speakers")
    shard_size: int = option(DATA, "200", count, "utterances in a job, unless one speaker has more")
    keep_audio: bool = option(DATA, "false", boolean, "keep all enhanced waveforms")

    add_back: tuple[float, ...] = option(
        FRONT_ENDS, "0,0.2,0.4", shares, "shares of the noisy signal to add back for your recognisers; dev picks one"
    )
    pesq: bool = option(FRONT_ENDS, "false", boolean, "measure PESQ too, beside SI-SDR and ESTOI")
    presets: Page = page(FRONT_ENDS, "{conf}/frontends.toml", "the front-ends' constants")
    hd_grid: Page = page(FRONT_ENDS, "{conf}/hd_grid.txt", "the settings of HD, the fusion paper's denoiser")
    hd_settings: int = option(FRONT_ENDS, "23", count, "use this many from the top of the grid; 81 is all of it")
    subset_size: int = option(FRONT_ENDS, "4", count, "HD settings in a fused subset")
    speech_hmm: Size = option(FRONT_ENDS, "5x5", size, "states x mixtures of the HMM paper's speech model")
    noise_hmm: Size = option(FRONT_ENDS, "3x2", size, "the same for its noise models")
    stationary_noises: tuple[str, ...] = option(
        FRONT_ENDS, "car,volvo,rumble", names, "noises whose model is 1x1 there"
    )
    mmse_speech_hmm: Size = option(FRONT_ENDS, "64x8", size, "states x mixtures of hmm-mmse's speech models")
    mmse_noise_hmm: Size = option(FRONT_ENDS, "3x3", size, "the same for its noise models")
    hmm_iterations: int = option(FRONT_ENDS, "12", count, "EM iterations")
    snr_noises: tuple[str, ...] = option(FRONT_ENDS, "volvo,machinegun", names, "the HMM paper's experiment's noises")
    snr_in: float = option(FRONT_ENDS, "-5", decibels, "its input SNR in dB")

    mfcc_config: Page = page(KALDI, "{conf}/mfcc.conf", "options for compute-mfcc-feats")
    mono_gaussians: int = option(KALDI, "1000", count, "the size of mono0a")
    tri1_size: Size | None = option(KALDI, "", size_if_given, "leaves x Gaussians of tri1; by default by the hours")
    tri2_size: Size | None = option(KALDI, "", size_if_given, "the same for tri2a, tri2b and tri3b")
    training_effort: float = option(KALDI, "1", number(float, 0.05, 1), "the share of Kaldi's iterations to run")
    lm_weight: float = option(KALDI, "10", number(float, 1), "1 / the acoustic scale; dev then tunes around it")
    word_penalty: float = option(KALDI, "2", number(float, 0), "the cost of a word; dev then tunes around it")
    first_passes: int = option(KALDI, "3", count, "best-path passes, each followed by fMLLR, before the lattice pass")
    first_search: tuple[float, int] = option(KALDI, "12/300", search, "beam/max-active of those passes")
    first_stride: float = option(KALDI, "1.5", number(float, 1, 10), "those passes search one frame in so many")
    first_gaussians: float = option(KALDI, "0.25", share, "the share of the Gaussians that they use")
    silence_weight: float = option(KALDI, "0.01", number(float, 0, 1), "how much a frame of silence counts in fMLLR")
    lattice_search: tuple[float, int] = option(KALDI, "14/1000", search, "beam/max-active of the lattice pass")
    lattice_beam: float = option(KALDI, "4", number(float, 0.5), "the depth of the kept lattices")
    share_first_passes: bool = option(KALDI, "false", boolean, "HD's settings share their fMLLR supervision")
    cross_adapted: tuple[str, ...] = option(
        KALDI, "hmm-mmse", names, "front-ends that `best` decodes again, adapted to a vote"
    )

    catalogue: Page  # conf/systems.toml
    front_ends: dict[str, Command]
    recognisers: dict[str, Command]  # whose text may be hf:MODEL
    given: frozenset[str]  # the options that the config or the command line set


KNOWN: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options) if each.metadata}
NAMED_OPTIONS = {
    "--frontend-NAME": "your own front-end: a command that takes an input and an output folder",
    "--frontend-NAME-files": "files or folders, such as weights, whose change redoes it",
    "--recogniser-NAME": "hf:MODEL, or a command that takes a folder of sound and an output file; also has -files",
}


def default(name: str) -> Any:
    """An option's default, for the stand-alone steps that share it."""
    return KNOWN[name].parse(KNOWN[name].default)


def describe_options() -> str:
    lines = []
    for group in GROUPS:
        lines += ["", f"{group}:"]
        for name, known in KNOWN.items():
            if known.group == group:
                shown_default = f" [{known.default.format(conf='conf')}]" if known.default else ""
                lines.append(f"  {flag(name):<22} {known.help}{shown_default}")
        if group == COMMON:
            lines += [f"  {name:<22} {text}" for name, text in NAMED_OPTIONS.items()]
    return "\n".join(lines)
