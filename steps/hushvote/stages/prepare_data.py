"""Stage 0: Kaldi data directories, the lexicon and LM, and each noise cut into parts."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hushvote.audio.source import RATE
from hushvote.commands import PipeProbe, files_named_in
from hushvote.corpora.corpus import Utterance
from hushvote.corpora.datadir import read_fields, write_data_dir
from hushvote.corpora.lexicon import cmudict_path, read_lexicon
from hushvote.corpora.noises import NoiseFiles
from hushvote.corpora.overlap import shared_copies
from hushvote.errors import Problems, UserError
from hushvote.experiment import layout
from hushvote.experiment.config import remembered
from hushvote.experiment.datasets import TRAINING_SET, Condition, Dataset, rough_seconds
from hushvote.experiment.experiment import Experiment
from hushvote.files import safe_name
from hushvote.jobs.job import Job
from hushvote.jobs.ledger import STAMP, Ledger
from hushvote.stages.kaldi_job import KaldiJob
from hushvote.transcripts.words import NOT_WORDS, fold
from hushvote.values import NOTE, evenly_spaced
lazy from hushvote.arrays import Array
lazy from hushvote.audio.mix import band_limit
lazy from hushvote.audio.reading import read
lazy from hushvote.audio.writing import write
lazy from hushvote.corpora.noise_parts import cut_into_parts, load_noise
lazy from hushvote.recognisers.kaldi.lang import UNKNOWN, write_lang
lazy from hushvote.recognisers.kaldi.lm import compile_grammar, estimate_bigram, read_arpa, restrict

LONGEST_UTTERANCE = 300  # seconds
PROBED_COMMANDS = 200  # of each set's wav.scp
EXAMPLES = 10


def write_dataset(out: Path, home: Path, utterances: list[Utterance], sound: Callable[[Utterance], Array]) -> None:
    """A data directory of 16 kHz mono WAV files. Its paths start at the work directory, so that this can be moved."""
    files = {utterance.id: f"wav/{safe_name(utterance.id)}.wav" for utterance in utterances}
    for utterance in sorted(utterances, key=lambda each: str(each.source)):
        write(out / files[utterance.id], sound(utterance))
    write_data_dir(out, utterances, {key: f"{home}/{file}" for key, file in files.items()})


@dataclass(frozen=True, kw_only=True)
class ImportSpeech(Job):
    """The utterances count through the other fields, which hold no path, so moving the corpus redoes nothing."""

    utterances: list[Utterance] = field(metadata=NOTE)
    listing: list[tuple[object, ...]]
    recordings: list[Path]
    commands: Sequence[PipeProbe]

    @classmethod
    def of(cls, output: Path, utterances: list[Utterance], *, probe: bool) -> ImportSpeech:
        listing: list[tuple[object, ...]] = [
            (each.id, each.speaker, " ".join(each.words), repr(replace(each.source, path=""))) for each in utterances
        ]
        pipes = list(
            dict.fromkeys(
                PipeProbe(each.source.command, each.source.path) for each in utterances if each.source.command
            )
        )
        recordings = [Path(each.source.path) for each in utterances if not each.source.command]
        recordings += dict.fromkeys(file for pipe in pipes for file in files_named_in(pipe.command, pipe.folder))
        return cls(
            output=output,
            work=rough_seconds(utterances) / 300,
            utterances=utterances,
            listing=listing,
            recordings=recordings,
            commands=evenly_spaced(pipes, PROBED_COMMANDS) if probe else (),
        )

    def run(self, out: Path) -> None:
        def sound(utterance: Utterance) -> Array:
            try:
                samples = read(utterance.source, most_seconds=LONGEST_UTTERANCE + 1)
            except UserError as error:
                raise UserError(f"{utterance.sound_place or utterance.place}: {error}") from None
            if len(samples) > LONGEST_UTTERANCE * RATE:
                raise UserError(f"{utterance.id} lasts over the limit of {LONGEST_UTTERANCE} s; cut it into segments")
            return samples

        write_dataset(out, self.output, self.utterances, sound)


@dataclass(frozen=True, kw_only=True)
class CutNoise(Job):
    noise: NoiseFiles
    band_limited: bool

    def run(self, out: Path) -> None:
        for part, samples in cut_into_parts(load_noise(self.noise), self.noise).items():
            samples = band_limit(samples) if self.band_limited else samples
            write(out / f"{part}.wav", samples / abs(samples).max(), "PCM_24")  # a float WAV would carry the time


@dataclass(frozen=True, kw_only=True)
class TrainingLang(KaldiJob):
    """Training has a lang directory of its own, so that a new LM retrains nothing."""

    lexicon: Path
    text: Path
    cased: list[str]

    def run(self, out: Path) -> None:
        entries = read_lexicon(self.lexicon, Problems(), set(self.cased))
        known = {word for words in read_fields(self.text).values() for word in words if word in entries}
        write_lang(out, entries, [UNKNOWN, *sorted(known - {UNKNOWN})])


@dataclass(frozen=True, kw_only=True)
class DecodingLang(KaldiJob):
    lexicon: Path
    text: Path
    cased: list[str]
    lm: Path | None
    vocabulary: int
    word_penalty: float

    def run(self, out: Path) -> None:
        entries = read_lexicon(self.lexicon, Problems(), set(self.cased))
        usable = entries.keys() - NOT_WORDS
        if self.lm:
            words, ngrams = restrict(read_arpa(self.lm, set(self.cased)), usable, self.vocabulary)
        else:
            words, ngrams = restrict(
                estimate_bigram(read_fields(self.text).values(), usable).items(), usable, self.vocabulary
            )
        write_lang(out, entries, words, self.word_penalty)
        compile_grammar(ngrams, words, out / "G.fst")


def _recorded_sets(experiment: Experiment) -> Iterator[tuple[Path, list[Utterance]]]:
    inputs = experiment.inputs
    for split, utterances in inputs.timit.sets.items() if inputs.timit else ():
        yield experiment.hmm_speech(split), utterances
    for condition, sets in inputs.corpus.recorded.items() if inputs.corpus else ():
        yield from ((Dataset(split, Condition(condition)).folder, utterances) for split, utterances in sets.items())


def jobs(experiment: Experiment) -> Iterator[Job]:
    inputs, options = experiment.inputs, experiment.options
    for noise in inputs.noises:
        yield CutNoise(output=layout.noise(noise.name), noise=noise, band_limited=True)
    for noise in inputs.snr_noises:
        yield CutNoise(output=layout.noise(noise.name, for_snr=True), noise=noise, band_limited=False)
    for folder, utterances in _recorded_sets(experiment):
        yield ImportSpeech.of(folder, utterances, probe=not inputs.corpora[0].synthetic)
    if experiment.kaldi_models:
        corpus, text = experiment.corpus, TRAINING_SET.folder / "text"
        lexicon, cased = corpus.lexicon or cmudict_path(), sorted(corpus.cased)
        yield TrainingLang(output=layout.LANG, work=2, lexicon=lexicon, text=text, cased=cased)
        yield DecodingLang(
            output=layout.LANG_TEST,
            work=3,
            lexicon=lexicon,
            text=text,
            cased=cased,
            lm=corpus.lm,
            vocabulary=options.vocabulary,
            word_penalty=options.word_penalty,
        )


def refuse_another_corpus(experiment: Experiment) -> None:
    """A work directory holds one corpus: the one in the same place as before, or with mostly the same utterances."""
    options = experiment.options
    if options.corpus_dir and remembered(options.work_dir)["options"].get("corpus_dir") == str(options.corpus_dir):
        return
    made = [
        path.parent / "text"
        for path in Path("data").glob(f"*/{STAMP}")
        if path.parent.name.startswith(("dev_", "test_")) or path.parent == TRAINING_SET.folder
    ]
    old = {(key, *map(fold, words)) for text in made if text.exists() for key, words in read_fields(text).items()}
    new = {(each.id, *map(fold, each.words)) for _, utterances in _recorded_sets(experiment) for each in utterances}
    if old and experiment.inputs.corpus and 2 * len(old & new) < min(len(old), len(new)):
        raise UserError(
            f"{options.work_dir} holds an experiment on another corpus than {experiment.corpus.name}. "
            "Choose another --work-dir, or replace that experiment with --force true"
        )


def refuse_copies(experiment: Experiment, ledger: Ledger) -> None:
    """Sound that two sets share under different names shows once all of it is in one form."""
    digests: dict[str, list[tuple[Utterance, str]]] = {}
    for condition, sets in experiment.corpus.recorded.items() if experiment.inputs.corpus else ():
        for split, utterances in sets.items():
            files = (ledger.stamp(str(Dataset(split, Condition(condition)).folder)) or {}).get("files", {})
            found = ((each, files.get(f"wav/{safe_name(each.id)}.wav")) for each in utterances)
            digests.setdefault(split, []).extend((each, digest) for each, digest in found if digest)
    Problems(itertools.islice(shared_copies(digests), EXAMPLES)).refuse()
