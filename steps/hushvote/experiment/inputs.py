"""From the options to the corpora and noises of a run."""

from dataclasses import dataclass, field
from pathlib import Path

from hushvote.corpora import an4, aurora4, demo, librispeech, own, timit
from hushvote.corpora.corpus import Corpus, in_kaldi_order, respelt
from hushvote.corpora.download import fetch
from hushvote.corpora.lexicon import told_apart_by_case
from hushvote.corpora.noises import GENERATED, NONE, NoiseFiles, choose, find_noises
from hushvote.errors import Problems, UserError
from hushvote.experiment.options import Options, flag
from hushvote.recognisers.ready_made import HF, Pretrained, find_pretrained
from hushvote.tools import find
from hushvote.transcripts.words import is_spoken

PAIRS = {
    "the HMM paper's experiment": ("timit_dir", "noisex_dir"),
    "the fusion paper's tables": ("aurora4_dir", "wsj0_dir"),
}


@dataclass
class Inputs:
    corpus: Corpus | None = None  # for recognition
    timit: Corpus | None = None  # takes the corpus's place for the HMMs and their experiment
    noises: list[NoiseFiles] = field(default_factory=list)  # modelled, and mixed in unless the corpus comes mixed
    snr_noises: list[NoiseFiles] = field(default_factory=list)
    pretrained: dict[str, Pretrained] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @property
    def adds_noise(self) -> bool:
        return bool(self.noises and self.corpus and self.corpus.takes_noise)

    @property
    def corpora(self) -> list[Corpus]:
        return [corpus for corpus in (self.corpus, self.timit) if corpus]


def _read_corpus(path: Path, options: Options, problems: Problems) -> Corpus:
    if not path.exists():
        raise UserError(f"--corpus-dir {path}: no such folder")
    for root in (path, path / "LibriSpeech", path / "an4"):
        for layout in (an4, librispeech):
            if layout.matches(root):
                return layout.read(root, problems)
    is_kaldi_recipe = any(path.glob("data/*/wav.scp")) and not any(path.glob("*/wav.scp"))
    needs_training = not options.recognisers or bool(options.lexicon or options.lm)
    return own.read(
        path / "data" if is_kaldi_recipe else path,
        problems,
        needs_training=needs_training,
        adds_noise=options.noises != NONE,
    )


def _the_papers(options: Options, problems: Problems) -> Inputs:
    inputs = Inputs()
    for purpose, pair in PAIRS.items():
        given = [name for name in pair if getattr(options, name)]
        if len(given) == 1:
            first, second = pair
            missing = second if first in given else first
            problems.append(f"{flag(given[0])} is given without {flag(missing)}; {purpose} need both")
        elif not given:
            inputs.notices.append(f"without {' and '.join(map(flag, pair))}, the run leaves out {purpose}")
    if len(inputs.notices) == len(PAIRS):
        problems.append("give --timit-dir and --noisex-dir, or --aurora4-dir and --wsj0-dir, or all four")
    if options.corpus_dir or options.noise_dir:
        problems.append("--corpus-dir and --noise-dir do not go with the papers' corpora; use conf/own.conf")
    if options.timit_dir and options.noisex_dir:
        inputs.timit = timit.read(options.timit_dir, problems)
        inputs.snr_noises = find_noises(options.noisex_dir, options.snr_noises, problems)
    if options.aurora4_dir and options.wsj0_dir:
        inputs.corpus = aurora4.read(options.aurora4_dir, options.wsj0_dir, problems)
        inputs.noises = (
            find_noises(options.noisex_dir, options.noises, problems)
            if options.noisex_dir and options.noises != NONE
            else []
        )
    return inputs


def _open_or_own(options: Options, problems: Problems, may_download: bool) -> Inputs:
    if any((options.timit_dir, options.aurora4_dir, options.wsj0_dir)):
        raise UserError("--timit-dir, --aurora4-dir and --wsj0-dir go with --config conf/paper.conf")
    if options.corpus == "own" and not options.corpus_dir:
        raise UserError(f"{options.config.name} needs --corpus-dir")
    inputs = Inputs()

    def downloaded(collection: str) -> Path:
        return fetch(options.downloads, collection, allowed=may_download)

    def noises(folder: Path | None, collection: str, wanted: tuple[str, ...]) -> list[NoiseFiles]:
        if not folder and options.corpus == "demo":
            return choose([NoiseFiles(name, ()) for name in GENERATED], wanted, "the demo", problems)
        return find_noises(folder or downloaded(collection), wanted, problems)

    with problems.collect():
        if options.corpus == "demo" and not options.corpus_dir:
            inputs.corpus = demo.read(find("flite"), options.demo_sentences)
        else:
            inputs.corpus = _read_corpus(options.corpus_dir or downloaded("an4"), options, problems)
    has_clean_test = not inputs.corpus or "test" in inputs.corpus.sets
    if not has_clean_test and (options.noisex_dir or (options.noise_dir and options.noises != NONE)) and not problems:
        problems.append("noise is added to a clean set called test, and the corpus has none; leave the noise out")
    with problems.collect():
        if has_clean_test and options.noises != NONE:
            inputs.noises = noises(options.noise_dir, "noise", options.noises)
        if options.noisex_dir or options.corpus == "demo" or (inputs.noises and not options.noise_dir):
            wanted = options.snr_noises
            if options.corpus == "demo" and not options.noisex_dir and "snr_noises" not in options.given:
                wanted = ("rumble", "machinegun")
            inputs.snr_noises = noises(options.noisex_dir, "noisex", wanted)
        else:
            inputs.notices.append("without --noisex-dir, the run leaves out the HMM paper's experiment")
    for noise in inputs.noises:
        if inputs.corpus and noise.name in inputs.corpus.noisy:
            problems.append(f"{noise.name} is both a noise and a recorded condition; rename one")
    return inputs


def _respell(corpus: Corpus, options: Options, problems: Problems) -> None:
    """Words go into upper case, but for those that the user's lexicon and text both tell apart by case."""
    text = "".join(word for each in corpus.sets.get("train", ()) for word in each.words if is_spoken(word))
    if options.lexicon and not text.isupper() and not text.islower():
        with problems.collect():
            corpus.cased = told_apart_by_case(options.lexicon)
    for sets in corpus.recorded.values():
        for name, utterances in sets.items():
            is_plain = name == "train" and options.normalise in ("basic", "english")  # the others are, when scored
            sets[name] = [respelt(each, corpus.cased, drop_punctuation=is_plain) for each in utterances]


def find_inputs(options: Options, problems: Problems, *, may_download: bool, may_fetch_models: bool) -> Inputs:
    is_paper = options.corpus == "paper"
    inputs = _the_papers(options, problems) if is_paper else _open_or_own(options, problems, may_download)
    for corpus in inputs.corpora:
        inputs.notices += corpus.notices
        for sets in corpus.recorded.values():
            sets |= {name: in_kaldi_order(utterances, problems) for name, utterances in sets.items()}
        if not problems:
            every = [(name, each) for sets in corpus.recorded.values() for name, each in sets.items()]
            problems += [f"{corpus.name} has a {name} set without utterances" for name, each in every if not each]
    if corpus_for_asr := inputs.corpus:
        corpus_for_asr.lexicon = options.lexicon or corpus_for_asr.lexicon
        corpus_for_asr.lm = options.lm or corpus_for_asr.lm
        _respell(corpus_for_asr, options, problems)
    language = options.language or ("en" if options.normalise == "english" else "")
    for name, command in options.recognisers.items():
        if command.text.startswith(HF):
            with problems.collect():
                inputs.pretrained[name] = find_pretrained(
                    name, command.text.removeprefix(HF), language, may_download=may_fetch_models
                )
    return inputs
