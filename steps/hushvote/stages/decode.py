"""Stage 7: lattices, each system's words at the weights that dev prefers, and HD's best setting."""

import gzip
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hushvote.corpora.datadir import read_fields
from hushvote.experiment import layout
from hushvote.experiment.datasets import References, Shard
from hushvote.experiment.experiment import Experiment
from hushvote.experiment.options import Options
from hushvote.experiment.systems import Decoded, FrontEnd, KaldiModel, Pick, PickBy
from hushvote.jobs.job import Job
from hushvote.recognisers.kaldi.settings import FirstPasses, LatticePass, Search
from hushvote.stages import recognise
from hushvote.stages.kaldi_job import KaldiJob
from hushvote.transcribing.description import Description, KaldiDecoding
lazy from hushvote.recognisers.kaldi.decoding import Decoder, format_alignments, parse_alignments
lazy from hushvote.recognisers.kaldi.tuning import choose_weights, hypotheses_of
lazy from hushvote.stages.system_folder import read_reference, read_words, write_system
lazy from hushvote.transcripts.hypotheses import Hypotheses
lazy from hushvote.transcripts.reading import read_hypotheses
lazy from hushvote.transcripts.wer import score

START_OF_TEST, OF_ABOUT = 10, 41  # the fusion paper picks HD* on so many of each test speaker's utterances


@dataclass(frozen=True)
class ShardToDecode:
    model: Path
    graph: Path
    mfcc: Path
    spk2utt: Path

    @classmethod
    def of(cls, front_end: FrontEnd, model: KaldiModel, shard: Shard) -> ShardToDecode:
        features = layout.features(front_end.name, shard.name)
        return cls(layout.model(model.name), layout.graph(model.name), features / "feats.ark", features / "spk2utt")

    def decoder(self) -> Decoder:
        return Decoder(self.model, self.graph, self.mfcc.read_bytes(), list(read_fields(self.spk2utt).values()))


def _store(path: Path, archive: bytes) -> None:
    path.write_bytes(gzip.compress(archive, 1, mtime=0))


@dataclass(frozen=True, kw_only=True)
class Supervise(KaldiJob):
    """Alignments to which other versions of the same sound can adapt."""

    shard: ShardToDecode
    first_passes: FirstPasses

    def run(self, out: Path) -> None:
        _store(out / "ali.gz", format_alignments(self.shard.decoder().adapt_alone(self.first_passes)))


@dataclass(frozen=True, kw_only=True)
class Decode(KaldiJob):
    """fMLLR follows the shard's own first passes, or `supervision`'s, or another system's words."""

    shard: ShardToDecode
    first_passes: FirstPasses
    lattice_pass: LatticePass
    supervision: Path | None = None
    other_words: Path | None = None
    lang: Path = layout.LANG_TEST

    def run(self, out: Path) -> None:
        decoder = self.shard.decoder()
        if self.supervision:
            alignments = parse_alignments(gzip.decompress(self.supervision.read_bytes()))
            decoder.adapt_to(alignments, self.first_passes.silence_weight)
        elif self.other_words:
            decoder.adapt_to_words(read_hypotheses(self.other_words).text, self.first_passes, self.lang, out)
        else:
            decoder.adapt_alone(self.first_passes)
        _store(out / "lat.gz", decoder.lattices(self.lattice_pass))


@dataclass(frozen=True, kw_only=True)
class Tune(KaldiJob):
    """From lattices to words, at the LM weight and word penalty that are best on dev."""

    lattices: dict[str, list[Path]]  # by dataset
    references: References
    model: Path
    lm_weight: float
    word_penalty: float
    description: Description
    lang: Path = layout.LANG_TEST

    def run(self, out: Path) -> None:
        def read(dataset: str) -> bytes:
            return b"".join(gzip.decompress(path.read_bytes()) for path in self.lattices[dataset])

        dev = [(read(dataset), read_fields(reference.text)) for dataset, reference in self.references.dev.items()]
        weights, at_edge = choose_weights(dev, self.lang, self.lm_weight, self.references.scoring)
        words = {dataset: hypotheses_of(read(dataset), self.lang, self.model, weights) for dataset in self.lattices}
        choice = {"lm_weight": weights[0], "penalty": self.word_penalty + weights[1], "at_edge": at_edge}
        write_system(out, words, self.references, choice | {"added_penalty": weights[1]})
        self.description.write(out)


@dataclass(frozen=True, kw_only=True)
class PickOne(Job):
    members: dict[str, Path]
    references: References
    by: PickBy

    def run(self, out: Path) -> None:
        judged_on = {}
        for dataset, reference in (self.references.dev if self.by is PickBy.DEV else self.references.test).items():
            said = read_reference(reference)
            if self.by is PickBy.START_OF_TEST:
                said = Hypotheses.from_text({key: said.text[key] for key in _first_utterances(said.speakers)})
            judged_on[dataset] = said

        def summed_wer(name: str) -> float:
            heard = {dataset: read_words(self.members[name], dataset) for dataset in judged_on}
            return sum(score(said, heard[dataset], self.references.scoring).wer for dataset, said in judged_on.items())

        best = min(self.members, key=summed_wer)
        words = {dataset: read_words(self.members[best], dataset) for dataset in self.references.both}
        write_system(out, words, self.references, {"members": [best]})


def _first_utterances(speakers: dict[str, str]) -> Iterator[str]:
    """As many as in the paper, or the same share of a speaker who has fewer."""
    by_speaker: dict[str, list[str]] = {}
    for key, speaker in speakers.items():
        by_speaker.setdefault(speaker, []).append(key)
    for keys in by_speaker.values():
        yield from keys[: min(math.ceil(len(keys) * START_OF_TEST / OF_ABOUT), START_OF_TEST)]


def first_passes(options: Options) -> FirstPasses:
    search = Search(options.lm_weight, *options.first_search)
    return FirstPasses(
        options.first_passes, search, options.first_stride, options.first_gaussians, options.silence_weight
    )


def lattice_pass(options: Options) -> LatticePass:
    return LatticePass(Search(options.lm_weight, *options.lattice_search), options.lattice_beam)


def _decoding(system: Decoded, model: KaldiModel, experiment: Experiment) -> KaldiDecoding:
    return KaldiDecoding(
        model=layout.model(model.name),
        graph=layout.graph(model.name),
        lang=layout.LANG_TEST,
        first_passes=first_passes(experiment.options),
        lattice_pass=lattice_pass(experiment.options),
        supervised_by=experiment.denoising(model.front_end) if system.shares_first_passes else None,
        adapted_to=system.members[0].folder.name if system.members else None,
    )


def jobs_of(system: Decoded | Pick, experiment: Experiment) -> Iterator[Job]:
    options, references = experiment.options, experiment.references
    if isinstance(system, Pick):
        members = system.member_folders
        yield PickOne(output=system.folder, members=members, references=references, by=system.by)
        return
    model = system.recogniser
    if not isinstance(model, KaldiModel):
        yield from recognise.jobs_of(system, model, experiment)
        return
    lattices: dict[str, list[Path]] = {}
    for shard in experiment.shards:
        job = Decode(
            output=layout.decode(system.name, shard.name),
            work=shard.seconds * (0.02 if model.is_adaptive and not system.shares_first_passes else 0.012),
            shard=ShardToDecode.of(system.front_end, model, shard),
            first_passes=first_passes(options),
            lattice_pass=lattice_pass(options),
            supervision=layout.decode(f"{model.name}.shared", shard.name) / "ali.gz"
            if system.shares_first_passes
            else None,
            other_words=system.members[0].folder / f"{shard.dataset.name}.ctm" if system.members else None,
        )
        lattices.setdefault(shard.dataset.name, []).append(job.output / "lat.gz")
        yield job
    yield Tune(
        output=system.folder,
        work=sum(shard.seconds for shard in experiment.shards) * 0.002,
        lattices=lattices,
        references=references,
        model=layout.model(model.name),
        lm_weight=options.lm_weight,
        word_penalty=options.word_penalty,
        description=Description(experiment.denoising(system.front_end), _decoding(system, model, experiment)),
    )


def jobs(experiment: Experiment) -> Iterator[Job]:
    for model in experiment.sharing_first_passes:
        for shard in experiment.shards:
            yield Supervise(
                output=layout.decode(f"{model.name}.shared", shard.name),
                work=shard.seconds * 0.01,
                shard=ShardToDecode.of(model.front_end, model, shard),
                first_passes=first_passes(experiment.options),
            )
    for system in experiment.to_make:
        if system.stage == 7 and isinstance(system, Decoded | Pick):
            yield from jobs_of(system, experiment)
