"""A system's folder: a CTM for each set and condition, its errors by speaker, and what was chosen for it.

A part is a set in one condition, such as dev_car.
"""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from hushvote.corpora.datadir import read_fields
from hushvote.files import write_json, write_lines
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.reading import read_hypotheses
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.wer import Errors, align, errors_by_speaker
from hushvote.transcripts.writing import write_hypotheses


def parts_of(set_name: str, parts: Iterable[str]) -> list[str]:
    return [part for part in parts if part.startswith(f"{set_name}_")]


def read_part(system: Path, part: str) -> Hypotheses:
    return read_hypotheses(system / f"{part}.ctm")


def read_references(data: Path) -> Hypotheses:
    speakers = {key: speaker for key, (speaker,) in read_fields(data / "utt2spk").items()}
    return replace(Hypotheses.from_text(read_fields(data / "text")), speakers=speakers)


def write_system(
    out: Path,
    hypotheses: Mapping[str, Hypotheses],
    references: Mapping[str, Path],
    choice: dict[str, Any],
    scoring: Scoring,
) -> None:
    errors = {}
    for part, data in references.items():
        write_hypotheses(out / f"{part}.ctm", hypotheses[part].with_rising_starts())
        errors[part] = errors_by_speaker(align(read_references(data), hypotheses[part], scoring))
    write_json(
        out / "errors.json", {part: {name: astuple(each) for name, each in by.items()} for part, by in errors.items()}
    )
    write_lines(out / "wer.txt", (f"{part} {sum(by.values(), Errors())}" for part, by in errors.items()))
    write_json(out / "choice.json", choice)
