"""HD's one best setting."""

import math
from pathlib import Path
from typing import Any

from hushvote.corpora.datadir import read_fields
from hushvote.tasks.systems import parts_of, read_part, write_system
from hushvote.transcripts.hypotheses import Hypotheses, Text
from hushvote.transcripts.scoring import Scoring
from hushvote.transcripts.wer import score

START_OF_TEST = 10 / 41  # the paper tunes HD* on the first 10 of each test speaker's 41 utterances


def _choose(
    out: Path, members: dict[str, Path], references: dict[str, Path], judged_on: dict[str, Text], rules: Any
) -> None:
    def summed_wer(name: str) -> float:
        return sum(
            score(Hypotheses.from_text(text), read_part(members[name], part), Scoring(*rules)).wer
            for part, text in judged_on.items()
        )

    best = min(members, key=summed_wer)
    write_system(
        out,
        {part: read_part(members[best], part) for part in references},
        references,
        {"members": [best]},
        Scoring(*rules),
    )


def choose_on_dev(out: Path, members: dict[str, Path], references: dict[str, Path], rules: Any) -> None:
    judged_on: dict[str, Text] = {part: read_fields(references[part] / "text") for part in parts_of("dev", references)}
    _choose(out, members, references, judged_on, rules)


def choose_on_start_of_test(out: Path, members: dict[str, Path], references: dict[str, Path], rules: Any) -> None:
    judged_on: dict[str, Text] = {}
    for part in parts_of("test", references):
        text, speakers = read_fields(references[part] / "text"), read_fields(references[part] / "spk2utt").values()
        judged_on[part] = {
            key: text[key] for keys in speakers for key in keys[: min(math.ceil(START_OF_TEST * len(keys)), 10)]
        }
    _choose(out, members, references, judged_on, rules)
