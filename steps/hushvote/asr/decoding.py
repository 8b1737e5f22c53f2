"""Decoding with Kaldi's searches, on likelihoods that are computed here and piped to them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hushvote.arrays import Array
from hushvote.asr.archives import read_matrices, write_matrices
from hushvote.asr.features import transformed
from hushvote.asr.fmllr import estimate_fmllr
from hushvote.asr.kaldi import STREAM, TEXT_STREAM, Feed, ark, call, run
from hushvote.asr.lang import as_numbers
from hushvote.asr.likelihoods import load_gmms

SILENCE_WEIGHT = 0.01
Alignments = dict[str, Array]  # transition ids by utterance


@dataclass(frozen=True)
class Search:
    acoustic_scale: float
    beam: float
    max_active: int


def parse_alignments(archive: bytes) -> Alignments:
    return {key: np.array(ids, np.int32) for key, *ids in map(str.split, archive.decode().split("\n")[:-1])}


class Decoder:
    """Decodes one archive of MFCCs. With a speaker-adapted model, `adapt` comes between the passes."""

    def __init__(self, model: Path, graph: Path, mfcc: bytes) -> None:
        self.model, self.graph = model / "final.mdl", graph / "HCLG.fst"
        self.unadapted = dict(read_matrices(run(*transformed(model, STREAM), feed=mfcc)))
        self.features = dict(self.unadapted)
        self.final = load_gmms(self.model)
        self.is_adaptive = (model / "final.alimdl").exists()
        self.gmms = load_gmms(model / "final.alimdl") if self.is_adaptive else self.final

    def _likelihoods(self, stride: int = 1) -> Feed:
        def of(frames: Array) -> Array:
            computed = self.gmms.log_likelihoods(frames[::stride])
            return computed.repeat(stride, axis=0)[: len(frames)] if stride > 1 else computed

        return lambda pipe: write_matrices(pipe, ((key, of(frames)) for key, frames in self.features.items()))

    def best_paths(self, search: Search, stride: int = 1) -> bytes:
        """Alignments of the best paths, which are all that fMLLR needs. `stride` frames share their likelihoods."""
        arguments, feed = (self.model, self.graph, STREAM, "ark:/dev/null", TEXT_STREAM), self._likelihoods(stride)
        return call("decode-faster-mapped", *arguments, allow_partial=True, feed=feed, **vars(search))

    def align(self, words: Mapping[str, Sequence[str]], lang: Path, scratch: Path) -> bytes:
        """Alignments of each utterance to the given words. One that cannot be aligned is left out."""
        text = as_numbers(((key, words.get(key, ())) for key in self.features), lang)
        graphs, sources = scratch / "graphs.ark", (self.model.with_name("tree"), self.model, lang / "L_disambig.fst")
        call("compile-train-graphs", *sources, STREAM, ark(graphs), read_disambig_syms=lang / "disambig.int", feed=text)
        arguments = self.model, ark(graphs), STREAM, TEXT_STREAM
        options = {"acoustic_scale": 0.1, "self_loop_scale": 0.1, "beam": 20, "retry_beam": 80}
        alignments = call("align-compiled-mapped", *arguments, feed=self._likelihoods(), **options)
        graphs.unlink()
        return alignments

    def adapt(self, alignments: Alignments, speakers: Iterable[Sequence[str]]) -> None:
        """Estimate and apply a transform for each speaker's utterances."""
        for keys in speakers:
            if aligned := [key for key in keys if len(alignments.get(key, ())) == len(self.features[key])]:
                ids, frames, judged = (
                    np.concatenate([each[key] for key in aligned])
                    for each in (alignments, self.unadapted, self.features)
                )
                weights = np.where(self.final.is_silence[ids], SILENCE_WEIGHT, 1).astype(np.float32)
                transform = estimate_fmllr(self.final, frames, self.final.pdfs[ids], weights, self.gmms, judged)
                self.features |= {key: self.unadapted[key] @ transform[:, :-1].T + transform[:, -1] for key in keys}
        self.gmms = self.final

    def lattices(self, search: Search, lattice_beam: float) -> bytes:
        options = vars(search) | {"lattice_beam": lattice_beam, "min_active": 20, "allow_partial": True}
        return call("latgen-faster-mapped", self.model, self.graph, STREAM, STREAM, feed=self._likelihoods(), **options)
