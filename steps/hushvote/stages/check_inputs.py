"""Stage 0's look at all inputs before any long work: audio headers, noises, the lexicon and the LM."""

import itertools
import shutil
from collections import Counter

from hushvote.audio.reading import form_of, read, stated_seconds
from hushvote.audio.source import RATE, Source
from hushvote.corpora.corpus import Corpus, Utterance, respelt
from hushvote.corpora.lexicon import read_lexicon
from hushvote.corpora.noise_parts import MOST_SECONDS, cut_into_parts, load_noise
from hushvote.corpora.noises import NoiseFiles
from hushvote.corpora.overlap import shared_recordings
from hushvote.errors import Problems, UserError
from hushvote.experiment.inputs import Inputs
from hushvote.recognisers.kaldi.lm import read_arpa
from hushvote.stages.prepare_data import EXAMPLES, LONGEST_UTTERANCE
from hushvote.transcripts.normalising import MARKS, refuse_unlike_writing
from hushvote.transcripts.words import is_spoken

STRAY_MARKS = 0.002  # of the words; so few with punctuation or digits are just missing from the lexicon
NGRAMS_CHECKED = 1_000_000  # the rest of a larger model is read as stage 0 runs


def _by_split(corpus: Corpus) -> dict[str, list[Utterance]]:
    conditions = corpus.recorded.values()
    return {split: [each for sets in conditions for each in sets.get(split, ())] for split in ("train", "dev", "test")}


def _check_audio(utterance: Utterance) -> None:
    source = utterance.source
    try:
        if (seconds := stated_seconds(source)) > LONGEST_UTTERANCE:
            seconds = len(read(source, most_seconds=LONGEST_UTTERANCE + 1)) / RATE  # a header may be wrong
        if seconds > LONGEST_UTTERANCE:
            raise UserError(f"{utterance.id} lasts over the limit of {LONGEST_UTTERANCE} s; cut it into segments")
        if form_of(source).codec.startswith("pcm_f"):
            read(source)
    except UserError as error:
        raise UserError(f"{utterance.sound_place or utterance.place}: {error}") from None


def _check_speech(corpus: Corpus, problems: Problems) -> None:
    problems += itertools.islice(shared_recordings(_by_split(corpus)), EXAMPLES)
    for sets in corpus.recorded.values():
        for utterances in sets.values():
            # Running every command would be the long work itself, so one is tried for each program.
            by_program = {each.source.command.split()[0]: each for each in reversed(utterances) if each.source.command}
            for utterance in (*by_program.values(), *(each for each in utterances if not each.source.command)):
                with problems.collect():
                    _check_audio(utterance)


def _check_words(corpus: Corpus, normalise: str | None, problems: Problems, notices: list[str]) -> None:
    lexicon = read_lexicon(corpus.lexicon, problems, corpus.cased)
    for name, utterances in _by_split(corpus).items():
        utterances = [
            respelt(each, corpus.cased, drop_punctuation=normalise in ("basic", "english")) for each in utterances
        ]
        words = [(word, each.place) for each in utterances for word in each.words if is_spoken(word)]
        missing = Counter(word for word, _ in words if word not in lexicon)
        marked = [word for word in missing.elements() if any(pattern.match(word) for pattern in MARKS.values())]
        if normalise is None and len(marked) > STRAY_MARKS * len(words):
            with problems.collect():
                refuse_unlike_writing({f"the {name} set's text": marked, "the lexicon": ["word"]})
        elif utterances and missing.total() == len(words):
            problems.append(f"{utterances[0].place}: the lexicon has none of the {name} set's words; give --lexicon")
        elif missing:
            places = dict(reversed(words))
            examples = ", ".join(f"{word} ({places[word]})" for word, _ in missing.most_common(EXAMPLES))
            effect = "are trained as noise" if name == "train" else "count as errors"
            notices.append(
                f"{missing.total()} of {len(words)} {name} words ({len(missing)} distinct) "
                f"are not in the lexicon and {effect}: {examples}"
            )
    if corpus.lm:
        ngrams = itertools.islice(read_arpa(corpus.lm, corpus.cased), NGRAMS_CHECKED)
        if not sum(ngram[0] in lexicon for ngram, _ in ngrams):
            problems.append(f"{corpus.lm}: the lexicon has none of this language model's words")


def _check_noise(noise: NoiseFiles, problems: Problems, notices: list[str]) -> None:
    found, seconds, lowest_rate = len(problems), 0.0, RATE
    for clip in noise.clips:
        with problems.collect():
            seconds += stated_seconds(Source(str(clip)))
            lowest_rate = min(lowest_rate, form_of(Source(str(clip))).rate)
    if lowest_rate < RATE:
        notices.append(
            f"the noise {noise.name} is sampled at {lowest_rate} Hz, so it has nothing above {lowest_rate // 2} Hz"
        )
    if seconds > MOST_SECONDS:
        notices.append(f"the noise {noise.name} lasts {seconds:.0f} s, of which {MOST_SECONDS} s are used")
    if len(problems) == found:
        cut_into_parts(load_noise(noise), noise)


def check_inputs(inputs: Inputs, normalise: str | None, problems: Problems, *, with_lexicon: bool) -> list[str]:
    """Add to the problems, and return what is only worth a notice."""
    notices: list[str] = []
    for corpus in inputs.corpora:
        _check_speech(corpus, problems)
    if inputs.corpus and with_lexicon:
        if not shutil.which("gzip"):
            raise UserError("gzip is not installed")
        with problems.collect():
            _check_words(inputs.corpus, normalise, problems, notices)
    for noise in dict.fromkeys(inputs.noises + inputs.snr_noises):
        with problems.collect():
            _check_noise(noise, problems, notices)
    return notices
