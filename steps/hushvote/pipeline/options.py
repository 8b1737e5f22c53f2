"""The recipe's options: each one's default, type and help. This runs before set-up, on the standard library alone."""

import argparse
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hushvote.cli import NORMALISE_HELP, boolean, count, decibels, number, snr_range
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


def words(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def corpus_kind(text: str) -> str:
    if text not in ("demo", "an4", "own", "paper"):
        raise argparse.ArgumentTypeError(f"expected demo, an4, own or paper, not '{text}'")
    return text


def normalisation(text: str) -> str | None:
    if text not in ("", *NORMALISATIONS):
        raise argparse.ArgumentTypeError(f"expected one of {', '.join(NORMALISATIONS)}, not '{text}'")
    return text or None


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def option(default: str, parse: Callable[[str], Any], help_text: str, *, is_data: bool = False) -> Any:
    """`is_data` marks the places of the data, which a resumed run remembers."""
    return field(metadata={"default": default, "parse": parse, "help": help_text, "is_data": is_data})


@dataclass(frozen=True)
class OwnFrontEnd:
    command: str
    files: tuple[Path, ...]


@dataclass(frozen=True)
class Options:
    config: Path = option(
        "", path, "a shell file of these options; by default conf/demo.conf, or conf/own.conf with --corpus-dir"
    )
    work_dir: Path = option("", path, "where data/ and exp/ go; by default work/<the config's name>")
    stage: int = option("0", number(int, 0, LAST_STAGE), "the first stage to run")
    stop_stage: int = option(str(LAST_STAGE), number(int, 0), "the last stage to run")
    nj: int = option("", count, "jobs at once, or array tasks on a cluster; by default the cores")
    cmd: tuple[str, ...] = option(
        "local", words, "local, `slurm [sbatch options]`, or a Kaldi launcher such as queue.pl"
    )
    nfs_wait: float = option("60", number(float, 0), "seconds to wait for the output of a cluster job that has ended")
    setup_only: bool = option("false", boolean, "stop after installing")
    dry_run: bool = option("false", boolean, "only print what would run")
    force: bool = option("false", boolean, "redo the chosen stages even if they are up to date")
    allow_stale: bool = option("false", boolean, "go on from out-of-date earlier stages, and mark the results")
    keep_audio: bool = option("false", boolean, "keep all enhanced waveforms, not only the listening samples")

    corpus: str = option(
        "own", corpus_kind, "without --corpus-dir: demo makes one, an4 downloads it, paper needs the papers'"
    )
    corpus_dir: Path | None = option(
        "", path, "AN4, LibriSpeech, or Kaldi data directories train, dev, test", is_data=True
    )
    noise_dir: Path | None = option("", path, "each audio file or subfolder is a noise", is_data=True)
    noisex_dir: Path | None = option("", path, "noises for the HMM paper's experiment", is_data=True)
    timit_dir: Path | None = option("", path, "TIMIT, for conf/paper.conf", is_data=True)
    aurora4_dir: Path | None = option("", path, "Aurora4, for conf/paper.conf", is_data=True)
    wsj0_dir: Path | None = option("", path, "WSJ0, for conf/paper.conf", is_data=True)
    lexicon: Path | None = option("", path, "in place of the corpus's lexicon or CMUdict", is_data=True)
    lm: Path | None = option(
        "", path, "an ARPA model, in place of the corpus's or a bigram of the training text", is_data=True
    )
    vocabulary: int = option("5000", count, "decode with at most this many of the LM's likeliest words")
    downloads: Path = option("{conf}/downloads.txt", path, "where open data comes from when no folder is given")
    demo_sentences: int = option("20", count, "sentences for each of the demo's speakers")
    noises: tuple[str, ...] = option("", names, "the noises to use, in order; by default all")
    snr: tuple[tuple[float, float], ...] = option(
        "5:15", snrs, "dB: a range to draw from, a value, or a list such as -5,0,5"
    )
    systems: tuple[str, ...] = option("", names, "the systems to run, with what they need and cmn; by default all")
    normalise: str | None = option("", normalisation, NORMALISE_HELP)
    shard_size: int = option("200", count, "utterances in a shard, unless one speaker has more")

    presets: Path = option("{conf}/frontends.toml", path, "the front-ends' constants")
    hd_grid: Path = option("{conf}/hd_grid.txt", path, "HD's settings")
    hd_settings: int = option("23", count, "use this many from the top of the grid; 81 is all of it")
    subset_size: int = option("4", count, "HD settings in a fused subset")
    cross_adapted: tuple[str, ...] = option(
        "hmm-mmse,hmm-mmse-fine,hmm-mmse-wiener", names, "systems that `best` decodes again, adapted to a first fusion"
    )
    speech_hmm: Size = option("5x5", size, "states x mixtures of the HMM paper's speech model")
    noise_hmm: Size = option("3x2", size, "the same for its noise models")
    stationary_noises: tuple[str, ...] = option("car,volvo,rumble", names, "noises whose model is 1x1 there")
    mmse_speech_hmm: Size = option("64x8", size, "states x mixtures of hmm-mmse's speech models")
    mmse_noise_hmm: Size = option("3x3", size, "the same for its noise models")
    hmm_iterations: int = option("12", count, "EM iterations")
    snr_noises: tuple[str, ...] = option("volvo,machinegun", names, "the noises of the HMM paper's experiment")
    snr_in: float = option("-5", decibels, "its input SNR in dB")

    mfcc_config: Path = option("{conf}/mfcc.conf", path, "options for compute-mfcc-feats")
    mono_gaussians: int = option("1000", count, "the size of mono0a")
    tri1_size: Size = option("2000x10000", size, "leaves x Gaussians of tri1")
    tri2_size: Size = option("2500x15000", size, "the same for tri2a, tri2b and tri3b")
    training_effort: float = option("1", number(float, 0.05, 1), "the share of Kaldi's training iterations to run")
    lm_weight: float = option("10", number(float, 1), "1 / the acoustic scale in decoding; dev then tunes around it")
    word_penalty: float = option("2", number(float, 0), "the cost of a word in decoding; dev then tunes around it")
    first_passes: int = option("3", count, "best-path passes, each followed by fMLLR, before the lattice pass")
    first_search: tuple[float, int] = option("12/300", search, "beam/max-active of those passes")
    first_stride: int = option("1", count, "frames that share likelihoods in those passes; 2 is faster and coarser")
    lattice_search: tuple[float, int] = option("14/1500", search, "beam/max-active of the lattice pass")
    lattice_beam: float = option("4", number(float, 0.5), "the depth of the kept lattices")

    front_ends: dict[str, OwnFrontEnd] = field(default_factory=dict)
    caller: Path = field(default_factory=Path.cwd)
    given: dict[str, str] = field(default_factory=dict)  # what the config and the command line set


def default(name: str) -> Any:
    """An option's default, for the stand-alone steps that share it."""
    known = Options.__dataclass_fields__[name].metadata
    return known["parse"](known["default"])
