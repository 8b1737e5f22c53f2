"""A system's folder: a CTM for each dataset, its errors by speaker, and what was chosen for it."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from hushvote.corpora.datadir import read_fields
from hushvote.experiment.datasets import Reference, References
from hushvote.files import read_text, write_json, write_lines
from hushvote.fusion.diversity import Ensemble
from hushvote.transcripts.ctm import parse_ctm
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.wer import Errors, align, errors_by_speaker
from hushvote.transcripts.writing import write_hypotheses


def read_words(system: Path, dataset: str) -> Hypotheses:
    path = system / f"{dataset}.ctm"
    return parse_ctm(read_text(path), str(path))


def read_reference(reference: Reference) -> Hypotheses:
    speakers = {key: speaker for key, (speaker,) in read_fields(reference.utt2spk).items()}
    return replace(Hypotheses.from_text(read_fields(reference.text), str(reference.text)), speakers=speakers)


def ensembles(members: Iterable[Path], references: Mapping[str, Reference], scoring: Scoring) -> list[Ensemble]:
    """The members' words in each of these datasets."""
    folders = list(members)
    return [
        Ensemble([read_words(folder, dataset) for folder in folders], read_reference(reference), scoring)
        for dataset, reference in references.items()
    ]


def write_system(out: Path, words: Mapping[str, Hypotheses], references: References, choice: dict[str, Any]) -> None:
    errors = {}
    for dataset, reference in references.both.items():
        write_hypotheses(out / f"{dataset}.ctm", words[dataset].with_rising_starts())
        errors[dataset] = errors_by_speaker(align(read_reference(reference), words[dataset], references.scoring))
    counts = {dataset: {name: astuple(each) for name, each in speakers.items()} for dataset, speakers in errors.items()}
    write_json(out / "errors.json", counts)
    write_lines(
        out / "wer.txt", (f"{dataset} {sum(speakers.values(), Errors())}" for dataset, speakers in errors.items())
    )
    write_json(out / "choice.json", choice)
