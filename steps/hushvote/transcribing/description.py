"""system.json, in a decoded system's folder: what it takes to apply that system to new sound. Planning holds these."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hushvote.commands import Command
from hushvote.errors import UserError
from hushvote.files import read_json, write_json
from hushvote.frontends.denoiser import Denoiser
from hushvote.frontends.external import External
from hushvote.frontends.models import ModelFiles
from hushvote.frontends.presets import METHODS
from hushvote.recognisers.kaldi.settings import FirstPasses, LatticePass, Search
from hushvote.recognisers.ready_made import CommandRecogniser, Pretrained, ReadyMade, find_pretrained

NAME, FORMAT = "system.json", 2
SILENCE_WEIGHT_OF_FORMAT_1 = 0.01


@dataclass(frozen=True)
class Denoising:
    denoiser: Denoiser
    models: ModelFiles


@dataclass(frozen=True)
class KaldiDecoding:
    model: Path
    graph: Path
    lang: Path
    first_passes: FirstPasses
    lattice_pass: LatticePass
    supervised_by: Denoising | None = None  # the version of the sound whose first passes it shares
    adapted_to: str | None = None  # the system whose words it adapts to

    @property
    def files(self) -> list[Path]:
        lang = [
            "words.txt",
            "phones/word_boundary.int",
            *(["L_disambig.fst", "phones/disambig.int"] if self.adapted_to else []),
        ]
        model = [
            "final.mdl",
            "mfcc.conf",
            "tree",
            *(path.name for pattern in ("final.mat", "*.npz") for path in self.model.glob(pattern)),
        ]
        return [*(self.model / name for name in model), self.graph / "HCLG.fst", *(self.lang / name for name in lang)]


@dataclass(frozen=True)
class Description:
    denoising: Denoising
    recogniser: KaldiDecoding | ReadyMade

    @property
    def _front_ends(self) -> list[Denoising]:
        kaldi = self.recogniser
        return [
            self.denoising,
            *([kaldi.supervised_by] if isinstance(kaldi, KaldiDecoding) and kaldi.supervised_by else []),
        ]

    @property
    def commands(self) -> list[Command]:
        parts = [*(each.denoiser for each in self._front_ends), self.recogniser]
        return [each.command for each in parts if isinstance(each, External | CommandRecogniser)]

    @property
    def files(self) -> list[Path]:
        """All that applying it reads in the work directory."""
        hmms = [path for each in self._front_ends for path in (each.models.speech, *each.models.noises) if path]
        return hmms + (self.recogniser.files if isinstance(self.recogniser, KaldiDecoding) else [])

    def write(self, folder: Path) -> None:
        """Paths start at the work directory."""
        write_json(
            folder / NAME,
            {"format": FORMAT, **_stored_denoising(self.denoising), **_stored_recogniser(self.recogniser)},
        )


def _stored_command(command: Command) -> dict[str, str]:
    return {"text": command.text, "folder": command.folder}


def _stored_denoising(denoising: Denoising) -> dict[str, Any]:
    denoiser, models = denoising.denoiser, denoising.models
    if isinstance(denoiser, External):
        return {"front_end": {"command": _stored_command(denoiser.command), "add_back": denoiser.add_back}}
    hmms = {"speech": models.speech and str(models.speech), "noises": list(map(str, models.noises))}
    return {"front_end": {"method": denoiser.method, "settings": denoiser.settings, **hmms}}


def _stored_recogniser(recogniser: KaldiDecoding | ReadyMade) -> dict[str, Any]:
    if isinstance(recogniser, Pretrained):
        return {"pretrained": {"model": recogniser.pinned, "language": recogniser.language}}
    if isinstance(recogniser, CommandRecogniser):
        return {"command": _stored_command(recogniser.command)}
    assert isinstance(recogniser, KaldiDecoding)
    folders = {name: str(getattr(recogniser, name)) for name in ("model", "graph", "lang")}
    passes = {"first_passes": asdict(recogniser.first_passes), "lattice_pass": asdict(recogniser.lattice_pass)}
    supervised_by = recogniser.supervised_by and _stored_denoising(recogniser.supervised_by)
    return {"kaldi": {**folders, **passes, "supervised_by": supervised_by, "adapted_to": recogniser.adapted_to}}


def _inside(root: Path, name: str) -> Path:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise UserError(f"{root} names a file outside itself: {name}")
    return root / name


def _read_command(stored: dict[str, str]) -> Command:
    """It runs where it did, if that folder is still there."""
    return Command(stored["text"], (), stored["folder"] if Path(stored["folder"]).is_dir() else str(Path.cwd()))


def _read_denoising(stored: dict[str, Any], root: Path) -> Denoising:
    front_end = stored["front_end"]
    if "command" in front_end:
        return Denoising(
            External(command=_read_command(front_end["command"]), add_back=front_end["add_back"]), ModelFiles()
        )
    speech = _inside(root, front_end["speech"]) if front_end["speech"] else None
    models = ModelFiles(speech, tuple(_inside(root, name) for name in front_end["noises"]))
    return Denoising(METHODS[front_end["method"]].checked(front_end["settings"], str(root)), models)


def _read_recogniser(stored: dict[str, Any], root: Path) -> KaldiDecoding | ReadyMade:
    if pretrained := stored.get("pretrained"):
        return find_pretrained("", pretrained["model"], pretrained["language"], may_download=True)
    if "command" in stored:
        return CommandRecogniser(name="", command=_read_command(stored["command"]))
    kaldi = stored["kaldi"]
    first, last = kaldi["first_passes"], kaldi["lattice_pass"]
    if stored["format"] == 1:
        first["silence_weight"] = SILENCE_WEIGHT_OF_FORMAT_1
    return KaldiDecoding(
        model=_inside(root, kaldi["model"]),
        graph=_inside(root, kaldi["graph"]),
        lang=_inside(root, kaldi["lang"]),
        first_passes=FirstPasses(**first | {"search": Search(**first["search"])}),
        lattice_pass=LatticePass(**last | {"search": Search(**last["search"])}),
        supervised_by=kaldi["supervised_by"] and _read_denoising(kaldi["supervised_by"], root),
        adapted_to=kaldi["adapted_to"],
    )


def read_description(folder: Path, root: Path) -> Description:
    """`root` is the work directory or the export that holds the system's folder."""
    if not (folder / NAME).exists():
        raise UserError(
            f"{folder} was made before release 0.3, and cannot be applied to new sound; run the recipe again"
        )
    try:
        stored = read_json(folder / NAME)
        if stored["format"] > FORMAT:
            raise UserError(f"{folder} was made by a later hushvote; upgrade to use it")
        return Description(_read_denoising(stored, root), _read_recogniser(stored, root))
    except UserError:
        raise
    except ValueError, KeyError, TypeError:
        raise UserError(f"{folder / NAME} is damaged") from None
