"""Stage 0's look at all inputs before any long work: audio headers, noises, the lexicon and the LM."""

import itertools
import shutil
from collections import Counter

from hushvote.asr.lm import read_arpa
from hushvote.audio.io import FLOAT_ENCODINGS, opened, read, span
from hushvote.audio.source import RATE, Source
from hushvote.corpora.corpus import Corpus, Utterance
from hushvote.corpora.lexicon import read_lexicon
from hushvote.corpora.noise_parts import MOST_SECONDS, cut_into_parts, load_noise
from hushvote.corpora.noises import NoiseFiles
from hushvote.errors import Problems, UserError
from hushvote.fusion.wer import NOT_WORDS
from hushvote.pipeline.inputs import Inputs

LONGEST_UTTERANCE = 300  # seconds
NGRAMS_CHECKED = 1_000_000  # the rest of a larger model is read as stage 0 runs


def _check_audio(utterance: Utterance) -> None:
    try:
        with opened(utterance.source) as sound:
            seconds = span(utterance.source, sound)[1] / sound.samplerate
            is_float = sound.subtype in FLOAT_ENCODINGS
        if seconds > LONGEST_UTTERANCE:
            raise UserError(
                f"{utterance.id} lasts {seconds:.0f} s; the limit is {LONGEST_UTTERANCE} s, so cut it into segments"
            )
        if is_float:
            read(utterance.source)
    except UserError as error:
        raise UserError(f"{utterance.place}: {error}") from None


def _check_speech(corpus: Corpus, problems: Problems) -> None:
    for sets in corpus.recorded.values():
        for utterances in sets.values():
            # Running every command would be the long work itself, so one is tried for each program.
            by_program = {each.source.command.split()[0]: each for each in reversed(utterances) if each.source.command}
            for utterance in (*by_program.values(), *(each for each in utterances if not each.source.command)):
                with problems.collect():
                    _check_audio(utterance)


def _check_words(corpus: Corpus, problems: Problems, notices: list[str]) -> None:
    lexicon = read_lexicon(corpus.lexicon, problems)
    for name, utterances in corpus.sets.items():
        words = [(word, each.place) for each in utterances for word in each.words if word not in NOT_WORDS]
        missing = Counter(word for word, _ in words if word not in lexicon)
        if utterances and missing.total() == len(words):
            problems.append(f"{utterances[0].place}: the lexicon has none of the {name} set's words; give --lexicon")
        elif missing:
            places = dict(reversed(words))
            examples = ", ".join(f"{word} ({places[word]})" for word, _ in missing.most_common(10))
            effect = "are trained as noise" if name == "train" else "count as errors"
            notices.append(
                f"{missing.total()} of {len(words)} {name} words ({len(missing)} distinct) "
                f"are not in the lexicon and {effect}: {examples}"
            )
    if corpus.lm and not sum(
        ngram[0] in lexicon for ngram, _ in itertools.islice(read_arpa(corpus.lm), NGRAMS_CHECKED)
    ):
        problems.append(f"{corpus.lm}: the lexicon has none of this language model's words")


def _check_noise(noise: NoiseFiles, problems: Problems, notices: list[str]) -> None:
    found, seconds, lowest_rate = len(problems), 0.0, RATE
    for clip in noise.clips:
        with problems.collect(), opened(Source(str(clip))) as sound:
            seconds, lowest_rate = seconds + sound.frames / sound.samplerate, min(lowest_rate, sound.samplerate)
    if lowest_rate < RATE:
        notices.append(
            f"the noise {noise.name} is sampled at {lowest_rate} Hz, so it has nothing above {lowest_rate // 2} Hz"
        )
    if seconds > MOST_SECONDS:
        notices.append(f"the noise {noise.name} lasts {seconds:.0f} s, of which {MOST_SECONDS} s are used")
    if len(problems) == found:
        cut_into_parts(load_noise(noise), noise)


def check_inputs(inputs: Inputs, problems: Problems) -> list[str]:
    """Add to the problems, and return what is only worth a notice."""
    notices: list[str] = []
    for corpus in inputs.corpora:
        _check_speech(corpus, problems)
    if inputs.corpus:
        if not shutil.which("gzip"):
            raise UserError("gzip is not installed")
        with problems.collect():
            _check_words(inputs.corpus, problems, notices)
    for noise in dict.fromkeys(inputs.noises + inputs.snr_noises):
        with problems.collect():
            _check_noise(noise, problems, notices)
    return notices
