#!/usr/bin/env python3
"""Denoise a file, a folder or a Kaldi data directory. The output has the input's rate, channels and length."""

import functools
from pathlib import Path

from hushvote import cli
from hushvote.frontends.presets import read_presets, shipped_preset
lazy from hushvote.audio.reading import blocks_of, form_of, to_our_rate
lazy from hushvote.audio.writing import encoding_of, write_blocks
lazy from hushvote.corpora.collection import Collection, Destination
lazy from hushvote.frontends.models import find_models
lazy from hushvote.frontends.own_rate import at_own_rate, enhance_channels


def main() -> None:
    parser = cli.Parser(__doc__)
    parser.add_argument("--method", choices=read_presets(), help="by default hmm-mmse, set for listening")
    parser.add_argument("--models", type=Path, metavar="DIR", help="HMMs of your noises, and perhaps of your speech")
    parser.add_argument("--preset", choices=("recognition", "listening"), help="hmm-mmse's aim")
    parser.add_argument("--add-back", type=cli.share, default=0.0, metavar="SHARE", help="of the noisy signal [0]")
    parser.add_argument("input", type=Path, metavar="IN")
    parser.add_argument("output", type=Path, metavar="OUT")
    options = parser.parse()

    collection = Collection(options.input, output=options.output, all_channels=True)
    destination = Destination(collection, options.output)
    listening = options.preset == "listening" if options.preset else not options.method
    denoiser = shipped_preset(options.method or "hmm-mmse", listening=listening, changes={"add_back": options.add_back})
    models = find_models(options.models, denoiser.hmm_features).load()
    for speaker in collection.speakers:
        forms = [form_of(each.source) for each in speaker]
        recordings = [
            to_our_rate(blocks_of(each.source), form.rate, form.channels) for each, form in zip(speaker, forms)
        ]
        for each, form, before, after in zip(
            speaker, forms, recordings, enhance_channels(recordings, denoiser, models)
        ):
            blocks = functools.partial(at_own_rate, functools.partial(blocks_of, each.source), form.rate, before, after)
            with destination.writing(each.id) as path:
                write_blocks(path, blocks, form.rate, form.channels, encoding_of(form.codec, form.bits))
    destination.finish()


if __name__ == "__main__":
    cli.run(main)
