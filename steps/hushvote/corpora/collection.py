"""What the stand-alone steps take and give: an audio file, a folder of them, or a Kaldi data directory."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hushvote.audio.reading import form_of
from hushvote.audio.source import SUFFIXES, Source, audio_files
from hushvote.audio.writing import check_name, container_of
from hushvote.corpora.corpus import Utterance
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.errors import Problems, UserError, notice
from hushvote.files import refuse_overwriting, replacing, safe_name, visible_files, write_lines
from hushvote.output_folder import OutputFolder

COPIED_TABLES = ("text", "utt2spk", "spk2utt", "spk2gender", "utt2lang", "utt2uniq")
# These would describe other sound than the new wav.scp's.
OTHER_TABLES = ("segments", "feats.scp", "cmvn.scp", "vad.scp", "utt2dur", "reco2dur", "utt2num_frames")
NOT_SOUND = frozenset({"", ".txt", ".lab", ".md", ".json", ".jsonl", ".csv", ".tsv", ".srt", ".vtt", ".ctm", ".stm"})


def _files_in(folder: Path, output: Path | None) -> list[Path]:
    files = audio_files(folder)
    if output and folder.resolve() in output.resolve().parents:
        earlier = OutputFolder(output.resolve())
        inside = {file: file.resolve() for file in files if file.resolve().is_relative_to(earlier.path)}
        files = [file for file in files if file not in inside or not earlier.is_ours(inside[file])]
    if others := [file for file in visible_files(folder) if file.suffix.lower() not in SUFFIXES | NOT_SOUND]:
        notice(f"passing over {len(others)} file(s) that are not named as sound, such as {others[0]}")
    return files


class Collection:
    """Outside a data directory, each file counts as a speaker of its own, and its id is its path in the folder."""

    def __init__(self, path: Path, *, output: Path | None = None, all_channels: bool = False) -> None:
        """Earlier results in `output` are left out. A data directory gives channel 0 unless `all_channels`."""
        self.path, self.is_data_dir = path, (path / "wav.scp").is_file()
        if self.is_data_dir:
            self.utterances = read_sound_data_dir(path, need_text=False, channel=None if all_channels else 0)
        else:
            files = _files_in(path, output) if path.is_dir() else [path]
            names = [str(file.relative_to(path)) if path.is_dir() else file.name for file in files]
            self.utterances = [Utterance(name, name, (), Source(str(file)), "") for name, file in zip(names, files)]
        if not self.utterances:
            raise UserError(f"{path}: no audio in it")
        problems = Problems()
        for utterance in (each for each in self.utterances if not each.source.command):
            with problems.collect():
                form_of(utterance.source)
        problems.refuse()
        self.speakers = list(by_speaker(self.utterances).values())

    @property
    def files(self) -> list[Path]:
        """Those that an output must not replace: the sound, and a data directory's tables."""
        tables = ("wav.scp", *COPIED_TABLES, *OTHER_TABLES) if self.is_data_dir else ()
        return [*(Path(each.source.path) for each in self.utterances), *(self.path / name for name in tables)]


def _writable_names(names: Sequence[str]) -> Iterator[str]:
    """A format that can only be read, such as a video's, becomes WAV."""
    taken = set(names)
    for name in names:
        new = name
        if not container_of(Path(name)):
            new = str(Path(name).with_suffix(".wav"))
            new = f"{name}.wav" if new in taken else new
            taken.add(new)
        yield new


class Destination:
    """Where a collection's results go, in a collection of the same kind. It is checked before anything is written."""

    def __init__(self, collection: Collection, path: Path, other_inputs: Sequence[Path] = ()) -> None:
        self.collection, self.path = collection, path
        ids = [each.id for each in collection.utterances]
        self.folder = OutputFolder(path) if collection.path.is_dir() or path.is_dir() else None
        if collection.is_data_dir:
            self.targets = {key: path / f"wav/{safe_name(key)}.wav" for key in ids}
        elif self.folder:
            self.targets = {key: path / name for key, name in zip(ids, _writable_names(ids))}
        else:
            check_name(path)
            self.targets = {ids[0]: path}
        files = list(self.targets.values())
        if collection.is_data_dir:
            files += [path / name for name in ("wav.scp", *COPIED_TABLES, *OTHER_TABLES)]
        refuse_overwriting(files, [*other_inputs, *collection.files])
        if self.folder:
            self.folder.refuse_foreign(files)

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        """The name to write an utterance's result to."""
        with (self.folder.writing if self.folder else replacing)(self.targets[key]) as temporary:
            yield temporary

    def finish(self) -> None:
        """Complete the output if it is a data directory."""
        if not (self.folder and self.collection.is_data_dir):
            return
        for name in COPIED_TABLES:
            if (self.collection.path / name).exists():
                with self.folder.writing(self.path / name) as temporary:
                    shutil.copyfile(self.collection.path / name, temporary)
            else:
                (self.path / name).unlink(missing_ok=True)
        with self.folder.writing(self.path / "wav.scp") as temporary:
            write_lines(temporary, (f"{key} {target.absolute()}" for key, target in self.targets.items()))
