"""Stage 0: Kaldi data directories, the lexicon and LM, and each noise cut into parts."""

import contextlib
import itertools
import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from hushvote.corpora.corpus import Utterance
from hushvote.corpora.lexicon import cmudict_path
from hushvote.corpora.noises import NoiseFiles
from hushvote.corpora.overlap import shared_copies
from hushvote.errors import Problems
from hushvote.files import safe_name
from hushvote.jobs.ledger import Ledger
from hushvote.jobs.unit import Unit
from hushvote.pipeline import layout
from hushvote.pipeline.experiment import Experiment


def _files_named_in(utterance: Utterance) -> Iterator[str]:
    with contextlib.suppress(ValueError, OSError):  # odd quoting, or a word too long to be a name
        for word in shlex.split(utterance.source.command):
            if (path := Path(utterance.source.path, word)).is_file():
                yield str(path)


def _data_dir(output: str, utterances: list[Utterance]) -> Unit:
    # Paths are inputs and not settings, so that moving the corpus redoes nothing.
    listing = [[each.id, each.speaker, each.words, asdict(each.source) | {"path": ""}] for each in utterances]
    piped = [each for each in utterances if each.source.command]
    return Unit(
        output,
        "hushvote.tasks.data:import_speech",
        {"recordings": {each.id: each.source.path for each in utterances if not each.source.command}},
        {"listing": listing, "home": output},
        tools=tuple(dict.fromkeys(file for each in piped for file in _files_named_in(each))),
        notes={"command_folder": piped[0].source.path if piped else ""},
    )


def _noise(noise: NoiseFiles, *, for_snr: bool) -> Unit:
    settings = {"name": noise.name, "band_limited": not for_snr}
    inputs = {"clips": list(map(str, noise.clips))}
    return Unit(layout.noise(noise.name, for_snr=for_snr), "hushvote.tasks.data:cut_noise", inputs, settings)


def units(experiment: Experiment) -> Iterator[Unit]:
    inputs = experiment.inputs
    yield from (_noise(noise, for_snr=False) for noise in inputs.noises)
    yield from (_noise(noise, for_snr=True) for noise in inputs.snr_noises)
    if inputs.timit:
        yield from (_data_dir(experiment.hmm_speech(name), each) for name, each in inputs.timit.sets.items())
    if not (corpus := inputs.corpus):
        return
    for condition, sets in corpus.recorded.items():
        yield from (_data_dir(layout.data(layout.part(name, condition)), each) for name, each in sets.items())

    sources = {"lexicon": str(corpus.lexicon or cmudict_path()), "text": f"{layout.data('train')}/text"}
    cased = {"cased": sorted(corpus.cased)}
    yield Unit(layout.LANG, "hushvote.tasks.lang:training_lang", sources, cased, tools=experiment.kaldi)
    yield Unit(
        layout.LANG_TEST,
        "hushvote.tasks.lang:decoding_lang",
        sources | ({"lm": str(corpus.lm)} if corpus.lm else {}),
        {"vocabulary": experiment.options.vocabulary, "penalty": experiment.options.word_penalty} | cased,
        tools=experiment.kaldi,
    )


def refuse_copies(experiment: Experiment, ledger: Ledger) -> None:
    """Sound that two sets share under different names shows once all of it is in one form."""
    for condition, sets in experiment.corpus.recorded.items() if experiment.inputs.corpus else ():
        digests = {}
        for name, utterances in (experiment.corpus.sets | sets).items():
            files = (ledger.stamp(layout.data(layout.part(name, condition))) or {}).get("files", {})
            found = ((each, files.get(f"wav/{safe_name(each.id)}.wav")) for each in utterances)
            digests[name] = [(each, digest) for each, digest in found if digest]
        Problems(itertools.islice(shared_copies(digests), 10)).refuse()
