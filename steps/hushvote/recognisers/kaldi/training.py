"""The ladder of GMM systems, by Viterbi training with the schedules of Kaldi's WSJ recipe.

Features are transformed once, and again only when a transform changes, into a file that each iteration reads.
"""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hushvote.files import write_lines
from hushvote.recognisers.kaldi import features
from hushvote.recognisers.kaldi.lang import SILENCE_PHONES, as_numbers, phones_file
from hushvote.recognisers.kaldi.likelihoods import export_gmms
from hushvote.recognisers.kaldi.programs import STREAM, TEXT_STREAM, Command, ark, call, command, run
from hushvote.recognisers.kaldi.settings import Size, Training

POWER = 0.25  # a state's share of the Gaussians grows with this power of its frames
LDA_DIMENSION = 40
FRAMES_AN_HOUR = 360_000
# Hours of speech, with the leaves and Gaussians that suit them: from our configs and Kaldi's recipes.
SIZES = ((0.05, 150, 600), (0.6, 500, 4000), (1.6, 1500, 10_000), (15, 2500, 15_000), (100, 4200, 40_000))
LEAST_FOR_FLAT_START, MOST_FOR_FLAT_START = 200, 2000  # utterances


@dataclass(frozen=True)
class Schedule:
    iterations: int
    growing_until: int
    realign_at: frozenset[int]
    transform_at: frozenset[int] = frozenset()

    def shortened(self, share: float) -> Schedule:
        def scaled(iteration: int) -> int:
            return max(1, round(iteration * share))

        moments = (frozenset(map(scaled, group)) for group in (self.realign_at, self.transform_at))
        return Schedule(scaled(self.iterations) + (share < 1), scaled(self.growing_until), *moments)


MONOPHONES = Schedule(40, 30, frozenset([*range(1, 11), 12, 14, 16, 18, 20, 23, 26, 29, 32, 35, 38]))
TRIPHONES = Schedule(35, 25, frozenset([10, 20, 30]), frozenset([2, 4, 6, 12]))


@dataclass(frozen=True)
class TrainingData:
    mfcc: Path
    utt2spk: Path
    spk2utt: Path
    text: Mapping[str, Sequence[str]]
    copies: int  # of each utterance; if several, a number and a dash stand before its id


def _leaves_and_gaussians(size: Size, data: TrainingData) -> tuple[int, int]:
    whole = size.given
    if not whole:
        frames = sum(map(int, call("feat-to-len", ark(data.mfcc), TEXT_STREAM).split()[1::2]))
        hours, *columns = np.log(SIZES).T
        leaves, gaussians = (
            np.exp(np.interp(np.log(frames / FRAMES_AN_HOUR / data.copies), hours, each)) for each in columns
        )
        whole = leaves, gaussians
    return round(whole[0] * size.shares[0]), round(whole[1] * size.shares[1])


def weighted_posteriors(model: Path, alignments: str, silence_weight: float) -> list[Command]:
    return [
        command("ali-to-post", alignments, STREAM),
        command("weight-silence-post", silence_weight, SILENCE_PHONES, model, STREAM, STREAM),
    ]


class Trainer:
    """Trains one model in `out`, which ends up with final.mdl, its tree, and ali.ark for the next rung."""

    def __init__(self, data: TrainingData, lang: Path, out: Path, *, size: Size, effort: float) -> None:
        self.data, self.lang, self.out, self.effort = data, lang, out, effort
        self.leaves, self.gaussians = _leaves_and_gaussians(size, data)
        self.scratch = out / "scratch"
        self.scratch.mkdir()
        self.model, self.tree, self.alignments = out / "final.mdl", out / "tree", ark(out / "ali.ark")
        self.features, self.graphs = ark(self.scratch / "feats.ark"), ark(self.scratch / "graphs.ark")
        self.statistics = self.scratch / "statistics"

    def train(self, training: Training, previous: Path | None) -> None:
        if previous:
            recipes = {
                Training.DELTAS: self.deltas,
                Training.LDA_MLLT: self.lda_mllt,
                Training.SPEAKER_ADAPTIVE: self.speaker_adaptive,
            }
            recipes[training](self._aligned_for_each_copy(previous))
        else:
            self.monophones()
        shutil.rmtree(self.scratch)
        for model in self.out.glob("final.*mdl"):
            export_gmms(model, self.lang)
        # What Kaldi's own scripts look for beside a model.
        shutil.copyfile(self.lang / "phones.txt", self.out / "phones.txt")
        write_lines(self.out / "cmvn_opts", [])
        if (self.out / "final.mat").exists():
            write_lines(self.out / "splice_opts", [" ".join(features.spliced(STREAM)[1:3])])

    def monophones(self) -> None:
        """A flat start on the utterances that are short enough to be aligned evenly at first."""
        text = self.data.text
        by_length = sorted((key for key in text if text[key]), key=lambda key: len("".join(text[key])))
        shortest = by_length[: min(MOST_FOR_FLAT_START, max(len(by_length) // 2, LEAST_FOR_FLAT_START))]
        write_lines(self.scratch / "subset", shortest)
        subset = command("subset-feats", ark(self.data.mfcc), STREAM, include=self.scratch / "subset")
        run(subset, *features.transformed(self.out, STREAM, self.features))
        dimension = int(call("feat-to-dim", self.features, "-"))
        options = {"shared_phones": phones_file(self.lang, "sets.int"), "train_feats": self.features}
        run(command("gmm-init-mono", self.lang / "topo", dimension, self.model, self.tree, **options))
        self._compile_graphs(set(shortest))
        call("align-equal-compiled", self.graphs, self._in_order(), self.alignments)
        self._estimate(0, min_gaussian_occupancy=3)
        self._iterate(MONOPHONES)

        self._transform(self.features)
        self._compile_graphs()
        self._align()

    def deltas(self, previous: Path) -> None:
        self._transform(self.features)
        self._build_tree(previous)
        self._iterate(TRIPHONES)
        self._align()

    def lda_mllt(self, previous: Path) -> None:
        matrix, update, posteriors = self.out / "final.mat", self.scratch / "mllt.mat", ark(self.scratch / "post.ark")
        weighted = weighted_posteriors(previous / "final.mdl", ark(previous / "ali.ark"), 0)
        run(*weighted, command("copy-post", STREAM, posteriors))
        accumulate = command("acc-lda", previous / "final.mdl", STREAM, posteriors, self.statistics, rand_prune=4)
        run(features.spliced(ark(self.data.mfcc)), accumulate)
        call("est-lda", matrix, self.statistics, dim=LDA_DIMENSION)

        def estimate_mllt() -> None:
            accumulate = command("gmm-acc-mllt", self.model, self.features, STREAM, self.statistics, rand_prune=4)
            run(*weighted_posteriors(self.model, self.alignments, 0), accumulate)
            call("est-mllt", update, self.statistics)
            call("gmm-transform-means", update, self.model, self.model)
            call("compose-transforms", update, matrix, matrix)
            self._transform(self.features)

        self._transform(self.features)
        self._build_tree(previous)
        self._iterate(TRIPHONES, estimate_mllt)
        self._align()

    def speaker_adaptive(self, previous: Path) -> None:
        """Also makes final.alimdl, the same model for unadapted features, which decodes the first pass."""
        shutil.copyfile(previous / "final.mat", self.out / "final.mat")
        unadapted, transforms = ark(self.scratch / "unadapted.ark"), self.scratch / "trans.ark"
        for target in (unadapted, self.features):
            self._transform(target)

        def estimate_fmllr(model: Path = self.model, alignments: str = self.alignments) -> None:
            step = self.scratch / "step.ark"
            estimate = command("gmm-est-fmllr", model, self.features, STREAM, ark(step), spk2utt=ark(self.data.spk2utt))
            run(*weighted_posteriors(model, alignments, 0), estimate)
            if transforms.exists():
                step.write_bytes(call("compose-transforms", ark(step), ark(transforms), STREAM, b_is_affine=True))
            step.replace(transforms)
            run(features.adapted(transforms, self.data.utt2spk, unadapted, self.features))

        estimate_fmllr(previous / "final.mdl", ark(previous / "ali.ark"))
        self._build_tree(previous)
        self._iterate(TRIPHONES, estimate_fmllr)
        accumulate = command("gmm-acc-stats-twofeats", self.model, self.features, unadapted, STREAM, self.statistics)
        run(command("ali-to-post", self.alignments, STREAM), accumulate)
        call("gmm-est", self.model, self.statistics, self.out / "final.alimdl", remove_low_count_gaussians=False)

    def _aligned_for_each_copy(self, previous: Path) -> Path:
        """A folder like `previous`, in which every copy of an utterance has that one's alignment."""
        if self.data.copies == 1:
            return previous
        lines = call("copy-int-vector", ark(previous / "ali.ark"), TEXT_STREAM).splitlines(keepends=True)
        if lines[0].split()[0].decode() in self.data.text:
            return previous
        copied = b"".join(b"%d-%b" % (copy, line) for copy in range(self.data.copies) for line in lines)
        call("copy-int-vector", STREAM, ark(self.scratch / "ali.ark"), feed=copied)
        shutil.copyfile(previous / "final.mdl", self.scratch / "final.mdl")
        return self.scratch

    def _transform(self, target: str) -> None:
        run(*features.transformed(self.out, ark(self.data.mfcc), target))

    def _in_order(self) -> str:
        """Tells Kaldi that features are asked for in the order stored, so that it need not hold them all."""
        return self.features.replace("ark:", "ark,s,cs:")

    def _compile_graphs(self, only: set[str] | None = None) -> None:
        text = as_numbers((entry for entry in self.data.text.items() if only is None or entry[0] in only), self.lang)
        call("compile-train-graphs", self.tree, self.model, self.lang / "L.fst", STREAM, self.graphs, feed=text)

    def _align(self, beam: float = 10) -> None:
        arguments = self.model, self.graphs, self._in_order(), self.alignments
        call("gmm-align-compiled", *arguments, acoustic_scale=0.1, self_loop_scale=0.1, beam=beam, retry_beam=4 * beam)

    def _estimate(self, gaussians: int, **options: object) -> None:
        call("gmm-acc-stats-ali", self.model, self.features, self.alignments, self.statistics)
        options |= {"mix_up": gaussians, "power": POWER, "write_occs": self.out / "final.occs"}
        run(command("gmm-est", self.model, self.statistics, self.model, **options))

    def _build_tree(self, previous: Path) -> None:
        old_model, old_alignments, topology = previous / "final.mdl", ark(previous / "ali.ark"), self.lang / "topo"
        questions = self.scratch / "questions"
        call("acc-tree-stats", old_model, self.features, old_alignments, self.statistics, ci_phones=SILENCE_PHONES)
        clusters = call("cluster-phones", self.statistics, phones_file(self.lang, "sets.int"), "-")
        clusters += phones_file(self.lang, "extra_questions.int").read_bytes()
        call("compile-questions", topology, "-", questions, feed=clusters)
        arguments = self.statistics, phones_file(self.lang, "roots.int"), questions, topology, self.tree
        call("build-tree", *arguments, max_leaves=self.leaves, cluster_thresh=-1)
        call("gmm-init-model", self.tree, self.statistics, topology, self.model)
        call("convert-ali", old_model, self.model, self.tree, old_alignments, self.alignments)
        self._compile_graphs()

    def _iterate(self, schedule: Schedule, estimate_transform: Callable[[], None] | None = None) -> None:
        first_beam = 6 if schedule is MONOPHONES else 10
        schedule = schedule.shortened(self.effort)
        at_first = int(call("gmm-info", self.model).split()[-1])
        for iteration in range(1, schedule.iterations):
            if iteration in schedule.realign_at:
                self._align(first_beam if iteration == 1 else 10)
            if estimate_transform and iteration in schedule.transform_at:
                estimate_transform()
            grown = min(1, (iteration - 1) / schedule.growing_until)
            self._estimate(at_first + int(grown * max(self.gaussians - at_first, 0)))
