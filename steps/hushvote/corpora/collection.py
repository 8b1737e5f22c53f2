"""What the stand-alone steps take: an audio file, a folder of them, or a Kaldi data directory."""

import shutil
from pathlib import Path

from hushvote.audio.io import container_of, form_of
from hushvote.audio.source import Source, audio_files
from hushvote.corpora.corpus import Utterance
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.errors import Problems, UserError
from hushvote.files import refuse_overwriting, safe_name, write_lines

TABLES = ("text", "utt2spk", "spk2utt", "spk2gender")


class Collection:
    """Outside a data directory, each file counts as a speaker of its own, and its id is its path in the folder."""

    def __init__(self, path: Path, *, without: Path | None = None) -> None:
        self.path, self.is_data_dir = path, (path / "wav.scp").is_file()
        if self.is_data_dir:
            self.utterances = read_sound_data_dir(path, need_text=False)
        else:
            files = audio_files(path) if path.is_dir() else [path]
            if without and path.resolve() in without.resolve().parents:  # an earlier run's output
                files = [file for file in files if without.resolve() not in file.resolve().parents]
            names = [str(file.relative_to(path)) if path.is_dir() else file.name for file in files]
            self.utterances = [Utterance(name, name, (), Source(str(file)), "") for name, file in zip(names, files)]
        problems = Problems([f"{path}: no audio in it"] * (not self.utterances))
        for utterance in (each for each in self.utterances if not each.source.command):
            with problems.collect():
                form_of(utterance.source)
        problems.refuse()
        self.speakers = list(by_speaker(self.utterances).values())

    def targets(self, out: Path, other_inputs: tuple[Path, ...] = ()) -> dict[str, Path]:
        """Where each utterance's result goes, in a collection of the same kind. No input is among them."""
        if self.is_data_dir:
            if out.resolve() == self.path.resolve() or (out / "segments").exists():
                raise UserError(
                    f"{out} is the input, or a data directory with segments; write the output somewhere else"
                )
            targets = {each.id: out / f"wav/{safe_name(each.id)}.wav" for each in self.utterances}
        elif self.path.is_dir() or out.is_dir():
            targets = {each.id: out / (each.id + ".wav" * each.id.lower().endswith(".mat")) for each in self.utterances}
        else:
            targets = {self.utterances[0].id: out}
        refuse_overwriting(targets.values(), [*other_inputs, *(Path(each.source.path) for each in self.utterances)])
        for target in targets.values():
            container_of(target)
        return targets

    def write_tables(self, out: Path, targets: dict[str, Path]) -> None:
        """Complete the output if it is a data directory."""
        if self.is_data_dir:
            for name in (name for name in TABLES if (self.path / name).exists()):
                shutil.copyfile(self.path / name, out / name)
            write_lines(out / "wav.scp", (f"{key} {target.absolute()}" for key, target in targets.items()))
