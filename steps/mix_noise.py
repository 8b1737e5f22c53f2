#!/usr/bin/env python3
"""Add noise to a file, a folder or a Kaldi data directory, giving 16 kHz mono.

The noise is limited to 50 Hz - 7 kHz, and the SNR is against the active speech level (ITU-T P.56).
"""

from pathlib import Path

from hushvote import cli
lazy from hushvote.arrays import seeded
lazy from hushvote.audio.mix import Noise, band_limit, mix
lazy from hushvote.audio.reading import read
lazy from hushvote.audio.writing import write
lazy from hushvote.corpora.collection import Collection, Destination
lazy from hushvote.corpora.noise_parts import load_part
lazy from hushvote.corpora.noises import noise_at


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument("--snr", type=cli.snr_range, required=True, help="dB: one value, or a range such as 5:15")
    parser.add_argument(
        "--part", choices=("all", "model", "dev", "test"), default="all", help="of the noise; model is for training"
    )
    parser.add_argument("--seed", default="0", help="another one draws other stretches and SNRs")
    parser.add_argument("speech", type=Path, metavar="SPEECH")
    parser.add_argument("noise", type=Path, metavar="NOISE", help="a file, or a folder of clips")
    parser.add_argument("output", type=Path, metavar="OUT")
    options = parser.parse()

    collection, files = Collection(options.speech, output=options.output), noise_at(options.noise)
    destination = Destination(collection, options.output, files.clips)
    noise = Noise(band_limit(load_part(files, options.part)), files.name)
    for each in collection.utterances:
        with destination.writing(each.id) as path:
            write(path, mix(read(each.source), noise, options.snr, seeded(each.id, files.name, options.seed)))
    destination.finish()


if __name__ == "__main__":
    cli.run(main)
