"""A few utterances to look at and listen to: each front-end's sound and words, and the ROVER slots."""

import shutil
from pathlib import Path
from typing import Any

from hushvote.corpora.datadir import read_fields
from hushvote.files import read_json, safe_name, write_json
from hushvote.fusion.rover import Pool
from hushvote.fusion.voting import Voting
from hushvote.tasks.systems import read_part
from hushvote.transcripts.hypotheses import Hypotheses
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.wer import align


def _pairs(said: list[str], heard: list[str], rules: Any) -> list[tuple[str, str]]:
    return align(Hypotheses.from_text({"": said}), Hypotheses.from_text({"": heard}), Scoring(*rules))[0].pairs


def _votes(systems: dict[str, Path], fusion: str, part: str, key: str, said: list[str]) -> dict[str, object]:
    choice = read_json(systems[fusion] / "choice.json")
    pool = Pool([read_part(systems[name], part) for name in choice["members"]], [key])
    slots = pool.slots(key, Voting(**choice["voting"]), choice["weights"])
    pairs = _pairs(said, [winner for _, winner in slots if winner], [None])
    columns, nobody = [], [""] * len(choice["members"])
    for words, winner in slots:
        while winner and not pairs[0][1]:  # a reference word that lost or had no slot
            columns.append({"words": nobody, "winner": "", "reference": pairs.pop(0)[0]})
        missed = not winner and pairs and not pairs[0][1]
        columns.append({"words": words, "winner": winner, "reference": pairs.pop(0)[0] if winner or missed else ""})
    columns += [{"words": nobody, "winner": "", "reference": word} for word, _ in pairs]
    return {"system": fusion, "members": choice["members"], "slots": columns}


def gather_samples(
    out: Path,
    audio: dict[str, Path],
    systems: dict[str, Path],
    references: dict[str, Path],
    chosen: list[list[str]],
    rules: Any,
) -> None:
    front_ends = {name: name for name in systems if not name.startswith("hd-p")}
    if "hd" in systems:
        (front_ends["hd"],) = read_json(systems["hd"] / "choice.json")["members"]
    samples: list[dict[str, object]] = []
    for part, condition, key in chosen:
        said, versions = read_fields(references[part] / "text")[key], []
        for name, front_end in front_ends.items():
            if folder := audio.get(f"{part} {front_end}"):
                file = f"{len(samples)}-{name}.wav"
                shutil.copyfile(folder / f"wav/{safe_name(key)}.wav", out / file)
                versions.append(
                    {
                        "system": name,
                        "file": file,
                        "pairs": _pairs(said, read_part(systems[name], part).text.get(key, []), rules),
                    }
                )
        votes = [_votes(systems, fusion, part, key, said) for fusion in ("cfr-dev", "best") if fusion in systems]
        samples.append({"id": key, "condition": condition, "reference": said, "versions": versions, "votes": votes})
    write_json(out / "samples.json", samples)
