"""A system's folder: a CTM for each set and condition, its errors by speaker, and what was chosen for it.

A part is a set in one condition, such as dev_car.
"""

from collections.abc import Iterable, Mapping
from dataclasses import astuple
from pathlib import Path
from typing import Any

from hushvote.corpora.datadir import read_fields
from hushvote.files import write_json, write_lines
from hushvote.fusion.ctm import Hypotheses, read_hypotheses, write_hypotheses
from hushvote.fusion.wer import Errors, align, count_errors


def parts_of(set_name: str, parts: Iterable[str]) -> list[str]:
    return [part for part in parts if part.startswith(f"{set_name}_")]


def read_part(system: Path, part: str) -> Hypotheses:
    return read_hypotheses(system / f"{part}.ctm")


def write_system(
    out: Path, hypotheses: Mapping[str, Hypotheses], references: Mapping[str, Path], choice: dict[str, Any]
) -> None:
    errors = {}
    for part, data in references.items():
        write_hypotheses(out / f"{part}.ctm", hypotheses[part].with_rising_starts())
        aligned = align(read_fields(data / "text"), hypotheses[part].text)
        speakers = read_fields(data / "spk2utt").items()
        errors[part] = {name: count_errors(aligned[key] for key in keys) for name, keys in speakers}
    write_json(
        out / "errors.json", {part: {name: astuple(each) for name, each in by.items()} for part, by in errors.items()}
    )
    write_lines(out / "wer.txt", (f"{part} {sum(by.values(), Errors())}" for part, by in errors.items()))
    write_json(out / "choice.json", choice)
