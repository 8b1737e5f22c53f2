"""A pretrained recogniser alone, through us and through transformers' pipeline, on LibriSpeech's clean test set."""

import contextlib
from pathlib import Path

import numpy as np
from clock import timed

from hushvote import api
from hushvote.audio.reading import read
from hushvote.corpora.datadir import by_speaker, read_sound_data_dir
from hushvote.recognisers.ready_made import find_pretrained


def against_the_pipeline(options):
    """They take turns, speaker by speaker. The pipeline is spared word times and confidences, which we always give."""
    import transformers

    with contextlib.chdir(options.librispeech):
        utterances = read_sound_data_dir(Path("data/test_clean"))
        speakers = [{each.id: read(each.source) for each in group} for group in by_speaker(utterances).values()]
    said = {each.id: each.words for each in utterances}
    for model in ("facebook/wav2vec2-base-960h", "openai/whisper-tiny"):
        recogniser = find_pretrained("", model, "en", may_download=True)
        pipeline = transformers.pipeline("automatic-speech-recognition", str(recogniser.folder))
        settings = {"generate_kwargs": {"language": "en", "num_beams": 1}} if recogniser.is_whisper else {}

        def theirs(speaker, pipeline=pipeline, settings=settings):
            return {key: pipeline(samples, **settings)["text"] for key, samples in speaker.items()}

        def ours(speaker, recogniser=recogniser):
            return recogniser.recognise([speaker]).text

        seconds, heard = np.zeros(2), ({}, {})
        for side in (theirs, ours):  # loads and compiles
            side(dict([next(iter(speakers[0].items()))]))
        for speaker in speakers:
            for index, side in enumerate((theirs, ours)):
                taken, words = timed(lambda side=side, speaker=speaker: side(speaker))
                seconds[index] += taken
                heard[index].update(words)
        their_wer, wer = (api.score(said, words, normalise="english").wer for words in heard)
        yield model, "transformers' pipeline, greedy", *seconds, f"WER {wer:.2f} against {their_wer:.2f}"
