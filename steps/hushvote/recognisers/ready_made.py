"""Recognisers that the recipe does not train: a model on Hugging Face, or a user's command. These are plain values."""

import os
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from hushvote.audio.source import RATE
from hushvote.commands import Command, CommandProbe
from hushvote.errors import UserError
from hushvote.files import read_json, safe_name, visible_files
from hushvote.values import NOTE
lazy from hushvote.arrays import Array
lazy from hushvote.audio.writing import write
lazy from hushvote.recognisers.pretrained import recognise
lazy from hushvote.transcripts.hypotheses import Hypotheses, spread_over
lazy from hushvote.transcripts.reading import read_hypotheses

HF = "hf:"
HOW_TO_INSTALL = (
    "pip install hushvote's extra `pretrained` or, in a checkout, "
    "run ./run.sh --config conf/pretrained.conf --setup-only true"
)
SETTINGS_FILES = ["*.json", "*.txt", "*.model"]
WEIGHTS = (["model.safetensors", "model-*.safetensors"], ["pytorch_model.bin", "pytorch_model-*.bin"])


@dataclass(frozen=True, kw_only=True)
class ReadyMade(ABC):
    name: str = field(metadata=NOTE)
    trained_on: ClassVar[str] = "pretrained"
    work: ClassVar[float] = 0.3  # roughly, in seconds for a second of sound

    @property
    @abstractmethod
    def about(self) -> str: ...

    @abstractmethod
    def recognise(self, speakers: Iterable[dict[str, Array]], scratch: Path | None = None) -> Hypotheses:
        """From each speaker's 16 kHz utterances, by id."""


@dataclass(frozen=True, kw_only=True)
class Pretrained(ReadyMade):
    """A Whisper or CTC model, through transformers."""

    model: str = field(metadata=NOTE)  # its id or its folder, as it was given
    folder: Path = field(metadata=NOTE)
    files: tuple[Path, ...]  # so that another revision redoes what it made
    language: str

    @property
    def about(self) -> str:
        return self.model

    @property
    def pinned(self) -> str:
        """The folder, or the id with the revision that was fetched."""
        is_fetched = self.folder.parent.name == "snapshots" and not Path(self.model).is_dir()
        return f"{self.model.partition('@')[0]}@{self.folder.name}" if is_fetched else str(self.folder)

    @property
    def is_whisper(self) -> bool:
        return read_json(self.folder / "config.json").get("model_type") == "whisper"

    def recognise(self, speakers: Iterable[dict[str, Array]], scratch: Path | None = None) -> Hypotheses:
        return recognise(self, speakers)


def _snapshot(model: str, *, may_download: bool) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "0" if may_download and sys.stderr.isatty() else "1")
    try:
        from huggingface_hub import snapshot_download
    except ModuleNotFoundError:
        raise UserError(f"{HF}{model} needs more packages: {HOW_TO_INSTALL}") from None
    name, _, revision = model.partition("@")
    for weights in WEIGHTS:
        try:
            fetched = snapshot_download(
                name,
                revision=revision or None,
                allow_patterns=SETTINGS_FILES + weights,
                local_files_only=not may_download,
            )
        except Exception as error:  # the hub's errors and those of its HTTP library share no base class
            cause = str(error).strip().partition("\n")[0]
            raise UserError(f"{HF}{model} is not a folder, and could not be fetched: {cause}") from None
        folder = Path(str(fetched))
        if any(folder.glob(weights[0])) or any(folder.glob(weights[1])):
            break
    return folder


def find_pretrained(name: str, model: str, language: str, *, may_download: bool) -> Pretrained:
    """`model` is a folder, or an id on Hugging Face that may end in @revision."""
    local = Path(model).expanduser().absolute()
    folder = local if local.is_dir() else _snapshot(model, may_download=may_download)
    try:
        settings = read_json(folder / "config.json")
        is_known = settings.get("model_type") == "whisper" or "ForCTC" in str(settings.get("architectures"))
    except OSError, ValueError, AttributeError:
        raise UserError(
            f"{HF}{model} has no readable config.json, so it is not a model that transformers saved"
        ) from None
    if not is_known:
        raise UserError(f"{HF}{model} is neither a Whisper model nor a CTC one")
    files = tuple(path for path in visible_files(folder) if path.parent == folder)
    return Pretrained(name=name, model=model, folder=folder, files=files, language=language)


@dataclass(frozen=True, kw_only=True)
class CommandRecogniser(ReadyMade):
    """It takes a folder of WAV files, and writes a transcript whose ids are their names."""

    command: Command
    probe: CommandProbe | None = None
    trained_on = "elsewhere"

    @property
    def about(self) -> str:
        return f"your recogniser {self.name}"

    def recognise(self, speakers: Iterable[dict[str, Array]], scratch: Path | None = None) -> Hypotheses:
        with tempfile.TemporaryDirectory(dir=scratch and scratch.absolute()) as temporary:
            sound, output, keys, seconds = Path(temporary, "in"), Path(temporary, "words"), {}, {}
            sound.mkdir()
            for speaker in speakers:
                for key, samples in speaker.items():
                    keys[safe_name(key)], seconds[key] = key, len(samples) / RATE
                    write(sound / f"{safe_name(key)}.wav", samples)
            self.command.run(sound, output)
            if not output.exists():
                raise UserError(
                    f"the recogniser `{self.command.text}` wrote nothing to the file that it was given last"
                )
            heard = read_hypotheses(output)
        # An id may be the file's name or path, and one recording's transcript needs none.
        own_ids = {key if key in keys else Path(key).name.removesuffix(".wav"): key for key in heard.spans}
        if not heard.has_own_ids and len(keys) == 1:
            own_ids = dict(zip(keys, heard.spans))
        if unknown := own_ids.keys() - keys.keys():
            raise UserError(
                f"the recogniser `{self.command.text}` gave words for {min(unknown)}, which is none of its files"
            )
        words = {key: heard.words_of(own_ids.get(name, "")) for name, key in keys.items()}
        if not heard.timed:  # a CTM needs some
            words = {key: spread_over([word.text for word in each], 0, seconds[key]) for key, each in words.items()}
        return Hypotheses.of(words)
