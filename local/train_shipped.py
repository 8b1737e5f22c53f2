#!/usr/bin/env python3
"""Make the speech models and the votes that come with the package, in steps/hushvote/shipped.

It takes the work directory of conf/pretrained.conf on LibriSpeech, after stage 1. The speech models are trained on
its training set, and the votes are learnt on its dev sets in noise, of which the front-ends have no model.
"""

from pathlib import Path

from hushvote import cli
from hushvote.experiment.options import default
lazy from hushvote.audio.reading import read
lazy from hushvote.corpora.datadir import read_sound_data_dir
lazy from hushvote.experiment.datasets import Reference
lazy from hushvote.frontends.models import shipped_speech
lazy from hushvote.fusion.learning import learn_vote
lazy from hushvote.hmm.features import KINDS
lazy from hushvote.recognisers.ready_made import find_pretrained
lazy from hushvote.stages.system_folder import read_reference
lazy from hushvote.stages.train_hmms import PAPER_KIND, TrainSpeechHmm
lazy from hushvote.transcribing.untrained import denoiser_of, recognise_after, shipped_vote
lazy from hushvote.transcripts.hypotheses import side_by_side
lazy from hushvote.transcripts.scoring import Scoring

# For each kind of recogniser: the model that stands for it, and its passes, which were chosen on dev.
VOTES = {
    "ctc": ("facebook/wav2vec2-base-960h", ["cmn", "hmm-mmse-listening+0.2", "hmm-mmse+0.2"]),
    "whisper": ("openai/whisper-tiny", ["cmn", "hmm-mmse-listening+0.4", "wf"]),
}


def train_speech_models(work_dir: Path) -> None:
    for kind in KINDS:
        size, folder = default("speech_hmm" if kind == PAPER_KIND else "mmse_speech_hmm"), shipped_speech(kind).parent
        speech, iterations = work_dir / "data/train", default("hmm_iterations")
        TrainSpeechHmm(output=folder, speech=speech, kind=kind, size=size, iterations=iterations).run(folder)


def train_vote(work_dir: Path, kind: str) -> None:
    model, members = VOTES[kind]
    recogniser = find_pretrained(kind, model, "en", may_download=True)
    dev = [folder for folder in sorted(work_dir.glob("data/dev_*")) if folder.name != "dev_clean"]
    said = side_by_side({each.name: read_reference(Reference(each / "text", each / "utt2spk")) for each in dev})
    # Each file stands alone, as in a user's folder.
    files = [{f"{folder.name}/{each.id}": read(each.source)} for folder in dev for each in read_sound_data_dir(folder)]
    heard = {member: recognise_after(denoiser_of(member), recogniser, files) for member in members}
    vote, _ = learn_vote(said, heard, Scoring("basic"))
    vote.save(shipped_vote(kind))
    print(vote)


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument("--only", choices=("speech", *VOTES), help="the speech models, or one vote")
    parser.add_argument("work_dir", type=Path, metavar="WORK_DIR")
    options = parser.parse()
    if options.only in (None, "speech"):
        train_speech_models(options.work_dir)
    for kind in (kind for kind in VOTES if options.only in (None, kind)):
        train_vote(options.work_dir, kind)


if __name__ == "__main__":
    cli.run(main)
