#!/usr/bin/env python3
"""Train an ergodic GMM-HMM on a file, a folder or a Kaldi data directory, for enhance.py's --models.

Name the speech model speech.npz. The size defaults to the recipe's for the same features.
"""

from pathlib import Path

from hushvote import cli
from hushvote.errors import UserError
from hushvote.experiment.options import default
lazy from hushvote.audio.mix import band_limit
lazy from hushvote.audio.reading import read
lazy from hushvote.corpora.collection import Collection
lazy from hushvote.corpora.noise_parts import load_part
lazy from hushvote.corpora.noises import noise_at
lazy from hushvote.hmm.features import KINDS
lazy from hushvote.hmm.training import train_noise_hmm, train_speech_hmm

SIZE_OPTIONS = {
    "cepstra": {"speech": "speech_hmm", "noise": "noise_hmm"},
    "mel": {"speech": "mmse_speech_hmm", "noise": "mmse_noise_hmm"},
    "fine": {"speech": "mmse_speech_hmm", "noise": "mmse_noise_hmm"},
}


def main() -> None:
    parser = cli.Parser(__doc__)
    features_help = "cepstra for hmm (the default), mel for hmm-mmse, fine for its listening preset"
    parser.add_argument("--features", choices=SIZE_OPTIONS, default="cepstra", help=features_help)
    parser.add_argument("--noise", type=cli.boolean, default=False, help="true if AUDIO is one noise, and not speech")
    part_help = "of the noise; model shares no sample with mix_noise.py's dev and test"
    parser.add_argument("--part", choices=("all", "model"), default="all", help=part_help)
    parser.add_argument("--states", type=cli.count)
    parser.add_argument("--mixtures", type=cli.count)
    parser.add_argument("--iterations", type=cli.count, default=default("hmm_iterations"))
    parser.add_argument("audio", type=Path, metavar="AUDIO")
    parser.add_argument("output", type=Path, metavar="OUT.npz")
    options = parser.parse()
    if options.output.suffix != ".npz":
        raise UserError(f"{options.output}: a model's name must end in .npz")
    is_noise = options.noise or options.part == "model"
    states, mixtures = default(SIZE_OPTIONS[options.features]["noise" if is_noise else "speech"])

    shape = KINDS[options.features], (options.states or states, options.mixtures or mixtures), options.iterations
    if is_noise:
        samples = load_part(noise_at(options.audio), options.part)
        # That part will meet mix_noise.py's mixtures, whose noise is band-limited.
        model = train_noise_hmm(band_limit(samples) if options.part == "model" else samples, *shape)
    else:
        speakers = Collection(options.audio).speakers
        model = train_speech_hmm(((read(each.source) for each in group) for group in speakers), *shape)
    model.save(options.output)


if __name__ == "__main__":
    cli.run(main)
