"""A system of a run, read from its work directory or from an export, and applied to new sound."""

import fnmatch
import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from hushvote.errors import UserError
from hushvote.files import Page, read_json, read_lines
from hushvote.frontends.denoiser import Speaker
from hushvote.frontends.enhancing import enhance_speakers
from hushvote.paths import CONF
from hushvote.recognisers.kaldi.decoding import Decoder
from hushvote.recognisers.kaldi.features import mfcc_archive
from hushvote.recognisers.kaldi.programs import quietly
from hushvote.recognisers.kaldi.tuning import hypotheses_of
from hushvote.transcribing.description import Denoising, Description, KaldiDecoding, read_description
from hushvote.transcribing.recordings import System
from hushvote.transcribing.speech import STEADY_DB, is_made_up, level_range
from hushvote.transcribing.votes import apply_vote, is_vote
from hushvote.transcripts.ctm import ctm_lines, parse_ctm
from hushvote.transcripts.hypotheses import Hypotheses

SYSTEMS = Path("exp/systems")
DEFAULTS = ("best", "best-all", "best@*")
MFCC_OPTION = re.compile(r"--[\w-]+(=[\w.+-]*)?")  # no table or pipe, through which an export could run a program
EXPORT, EXPORT_FORMAT = "export.json", 1


def _default_system(root: Path, made: list[str]) -> str:
    if not (root / EXPORT).exists():
        preferred = [name for pattern in DEFAULTS for name in fnmatch.filter(made, pattern)]
        return (preferred or made)[0] if preferred or len(made) == 1 else DEFAULTS[0]
    try:
        stored = read_json(root / EXPORT)
        if stored["format"] > EXPORT_FORMAT:
            raise UserError(f"{root} was exported by a later hushvote; upgrade to use it")
        return str(stored["system"])
    except KeyError, TypeError, UnicodeError, json.JSONDecodeError:
        raise UserError(f"{root / EXPORT} is damaged") from None


class StoredSystem(System):
    """`name` is empty for the export's own system, or a work directory's best."""

    batch_seconds = 600

    def __init__(self, root: Path, name: str, *, expects_speech: bool = False) -> None:
        self.expects_speech = expects_speech
        self.root = root = root.absolute()  # Kaldi reads a name such as `ark:x` as more than a name
        self.made = sorted(path.parent.name for path in (root / SYSTEMS).glob("*/choice.json"))
        if not self.made:
            raise UserError(f"{root} is neither an export nor a work directory whose run has reached stage 7")
        default = _default_system(root, self.made)
        self.name = Page.read(CONF / "systems.toml").tables().get(name, {}).get("same_as", name or default)
        self.choices: dict[str, dict[str, Any]] = {}  # of the system and all below it, members first
        self.decoded: dict[str, Description] = {}
        self._read(self.name, ())
        if missing := [file for each in self.decoded.values() for file in each.files if not file.is_file()]:
            raise UserError(f"{missing[0]} is missing, and {self.name} needs it")
        self.suffers_from_pauses = any(isinstance(each.recogniser, KaldiDecoding) for each in self.decoded.values())

    def folder(self, name: str) -> Path:
        return self.root / SYSTEMS / name

    def _read(self, name: str, above: tuple[str, ...]) -> None:
        if name not in self.made or name in above:
            raise UserError(f"{self.root} has no system called {name}; --system can be {', '.join(self.made)}")
        try:
            choice = read_json(self.folder(name) / "choice.json")
            members = choice.get("members", [])
        except ValueError, AttributeError:
            raise UserError(f"{self.folder(name) / 'choice.json'} is damaged") from None
        if not members:
            self.decoded[name] = description = read_description(self.folder(name), self.root)
            if isinstance(description.recogniser, KaldiDecoding) and description.recogniser.adapted_to:
                members = [description.recogniser.adapted_to]
        for member in (member for member in members if member not in self.choices):
            self._read(member, (*above, name))
        self.choices[name] = choice

    def __call__(self, speakers: list[Speaker]) -> Hypotheses:
        batch = _Batch(speakers)
        for name, choice in self.choices.items():
            if name in self.decoded:
                words = batch.decode(self.decoded[name], choice)
            elif is_vote(choice):
                words = apply_vote(self.folder(name), [batch.words[member] for member in choice["members"]])
            else:  # a pick
                words = batch.words[choice["members"][0]]
            # In the run, words pass through a CTM, whose rounding can decide a tie.
            batch.words[name] = parse_ctm("\n".join(ctm_lines(words.with_rising_starts())), name)
        heard = {}
        for key, samples in (item for speaker in speakers for item in speaker.items()):
            own, decibels = batch.words[self.name].words_of(key), level_range(samples)
            is_noise = decibels < STEADY_DB if self.expects_speech else is_made_up(own, decibels)
            heard[key] = [] if is_noise else own
        return Hypotheses.of(heard)


class _Batch:
    """Some speakers' sound, with what the systems have made of it so far."""

    def __init__(self, speakers: list[Speaker]) -> None:
        self.speakers = speakers
        self.words: dict[str, Hypotheses] = {}
        self.versions: dict[Denoising, list[Speaker]] = {}

    def enhanced(self, denoising: Denoising) -> list[Speaker]:
        if denoising not in self.versions:
            versions = enhance_speakers(self.speakers, [denoising.denoiser], denoising.models.load())
            self.versions[denoising] = [version for (version,) in versions]
        return self.versions[denoising]

    def _decoder(self, speakers: list[Speaker], kaldi: KaldiDecoding) -> Decoder:
        options = [line for _, line in read_lines(kaldi.model / "mfcc.conf")]
        if odd := [option for option in options if not MFCC_OPTION.fullmatch(option)]:
            raise UserError(f"{kaldi.model / 'mfcc.conf'}: {odd[0]} is not a plain value, and cannot be applied")
        mfcc = b"".join(mfcc_archive(speaker, options) for speaker in speakers)
        return Decoder(kaldi.model, kaldi.graph, mfcc, [list(speaker) for speaker in speakers])

    def decode(self, system: Description, choice: dict[str, Any]) -> Hypotheses:
        denoising, kaldi = system.denoising, system.recogniser
        if share := choice.get("add_back"):
            denoising = replace(denoising, denoiser=replace(denoising.denoiser, add_back=share))
        sound = self.enhanced(denoising)
        if not isinstance(kaldi, KaldiDecoding):
            return kaldi.recognise(sound)
        supervisors = self.enhanced(kaldi.supervised_by) if kaldi.supervised_by else None
        with quietly(), tempfile.TemporaryDirectory() as scratch:
            decoder = self._decoder(sound, kaldi)
            if supervisors:
                alignments = self._decoder(supervisors, kaldi).adapt_alone(kaldi.first_passes)
                decoder.adapt_to(alignments, kaldi.first_passes.silence_weight)
            elif kaldi.adapted_to:
                decoder.adapt_to_words(self.words[kaldi.adapted_to].text, kaldi.first_passes, kaldi.lang, Path(scratch))
            else:
                decoder.adapt_alone(kaldi.first_passes)
            weights = choice["lm_weight"], choice["added_penalty"]
            return hypotheses_of(decoder.lattices(kaldi.lattice_pass), kaldi.lang, kaldi.model, weights)
