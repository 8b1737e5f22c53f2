"""Training one acoustic model."""

import shutil
from pathlib import Path

from hushvote.asr.likelihoods import export_gmms
from hushvote.asr.training import Trainer, TrainingData
from hushvote.corpora.datadir import read_fields

MOST_FOR_FLAT_START = 2000


def train(
    out: Path,
    *,
    mfcc: list[Path],
    text: Path,
    utt2spk: Path,
    spk2utt: Path,
    lang: Path,
    recipe: str,
    size: tuple[int, int],
    effort: float,
    previous: Path | None = None,
) -> None:
    data = TrainingData(out / "mfcc.ark", utt2spk, spk2utt, read_fields(text))
    with data.mfcc.open("wb") as joined:
        for shard in mfcc:
            with shard.open("rb") as archive:
                shutil.copyfileobj(archive, joined)
    trainer = Trainer(data, lang, out, gaussians=size[1], effort=effort)
    if previous:
        getattr(trainer, recipe)(previous, size[0])
    else:
        by_length = sorted(
            (key for key, words in data.text.items() if words), key=lambda key: len("".join(data.text[key]))
        )
        trainer.monophones(by_length[: min(MOST_FOR_FLAT_START, max(len(by_length) // 2, 200))])
    data.mfcc.unlink()
    for model in out.glob("final.*mdl"):
        export_gmms(model, lang)
