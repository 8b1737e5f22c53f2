"""Decoding with Kaldi's searches, on likelihoods that are computed here and piped to them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hushvote.arrays import Array
from hushvote.recognisers.kaldi.archives import read_matrices, write_matrices
from hushvote.recognisers.kaldi.features import transformed
from hushvote.recognisers.kaldi.fmllr import estimate_fmllr
from hushvote.recognisers.kaldi.lang import as_numbers, phones_file
from hushvote.recognisers.kaldi.likelihoods import load_gmms
from hushvote.recognisers.kaldi.programs import STREAM, TEXT_STREAM, Feed, ark, call, run
from hushvote.recognisers.kaldi.settings import FirstPasses, LatticePass, Search

SILENCE_WEIGHT = 0.01
Alignments = dict[str, Array]  # transition ids by utterance


def parse_alignments(archive: bytes) -> Alignments:
    return {key: np.array(ids, np.int32) for key, *ids in map(str.split, archive.decode().split("\n")[:-1])}


class Decoder:
    """Decodes one archive of MFCCs. With a speaker-adapted model, `adapt` comes between the passes."""

    def __init__(self, model: Path, graph: Path, mfcc: bytes, speakers: Sequence[Sequence[str]]) -> None:
        self.speakers = speakers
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
        return call(
            "decode-faster-mapped",
            *arguments,
            allow_partial=True,
            feed=feed,
            acoustic_scale=1 / search.lm_weight,
            beam=search.beam,
            max_active=search.max_active,
        )

    def align(self, words: Mapping[str, Sequence[str]], lang: Path, scratch: Path) -> bytes:
        """Alignments of each utterance to the given words. One that cannot be aligned is left out."""
        text = as_numbers(((key, words.get(key, ())) for key in self.features), lang)
        graphs, sources = scratch / "graphs.ark", (self.model.with_name("tree"), self.model, lang / "L_disambig.fst")
        call(
            "compile-train-graphs",
            *sources,
            STREAM,
            ark(graphs),
            read_disambig_syms=phones_file(lang, "disambig.int"),
            feed=text,
        )
        arguments = self.model, ark(graphs), STREAM, TEXT_STREAM
        options = {"acoustic_scale": 0.1, "self_loop_scale": 0.1, "beam": 20, "retry_beam": 80}
        alignments = call("align-compiled-mapped", *arguments, feed=self._likelihoods(), **options)
        graphs.unlink()
        return alignments

    def adapt(self, alignments: Alignments) -> None:
        """Estimate and apply a transform for each speaker's utterances."""
        for keys in self.speakers:
            if aligned := [key for key in keys if len(alignments.get(key, ())) == len(self.features[key])]:
                ids, frames, judged = (
                    np.concatenate([each[key] for key in aligned])
                    for each in (alignments, self.unadapted, self.features)
                )
                weights = np.where(self.final.is_silence[ids], SILENCE_WEIGHT, 1).astype(np.float32)
                transform = estimate_fmllr(self.final, frames, self.final.pdfs[ids], weights, self.gmms, judged)
                self.features |= {key: self.unadapted[key] @ transform[:, :-1].T + transform[:, -1] for key in keys}
        self.gmms = self.final

    def adapt_alone(self, passes: FirstPasses) -> bytes:
        """Adapt to the decoder's own best paths. Returns the last alignments."""
        alignments = b""
        for _ in range(passes.count if self.is_adaptive else 0):
            alignments = self.best_paths(passes.search, passes.stride)
            self.adapt(parse_alignments(alignments))
        return alignments

    def adapt_to(self, alignments: bytes) -> None:
        """Adapt to given alignments: twice, as the Gaussians' posteriors improve with the transform."""
        parsed = parse_alignments(alignments)
        for _ in range(2):
            self.adapt(parsed)

    def adapt_to_words(
        self, words: Mapping[str, Sequence[str]], passes: FirstPasses, lang: Path, scratch: Path
    ) -> None:
        """Another system's words take the place of the last best-path pass."""
        self.adapt_alone(replace(passes, count=max(passes.count - 1, 1)))
        self.adapt_to(self.align(words, lang, scratch))

    def lattices(self, settings: LatticePass) -> bytes:
        search = settings.search
        options = {"acoustic_scale": 1 / search.lm_weight, "beam": search.beam, "max_active": search.max_active}
        options |= {"lattice_beam": settings.lattice_beam, "min_active": 20, "allow_partial": True}
        return call("latgen-faster-mapped", self.model, self.graph, STREAM, STREAM, feed=self._likelihoods(), **options)
