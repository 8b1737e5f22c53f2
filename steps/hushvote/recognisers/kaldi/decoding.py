"""Decoding some speakers: best-path passes that adapt the features to the model, then a pass that keeps lattices."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np

from hushvote.arrays import Array
from hushvote.recognisers.kaldi.archives import read_matrices, write_matrices
from hushvote.recognisers.kaldi.coarse import coarsened
from hushvote.recognisers.kaldi.features import transformed
from hushvote.recognisers.kaldi.fmllr import estimate_fmllr
from hushvote.recognisers.kaldi.fst import lattice_bytes, read_graph
from hushvote.recognisers.kaldi.lang import as_numbers, phones_file
from hushvote.recognisers.kaldi.likelihoods import Gmms, load_gmms
from hushvote.recognisers.kaldi.programs import STREAM, TEXT_STREAM, ark, call, run
from hushvote.recognisers.kaldi.search import Lattice, Searcher
from hushvote.recognisers.kaldi.settings import FirstPasses, LatticePass

Alignments = dict[str, Array]  # transition ids by utterance


def parse_alignments(archive: bytes) -> Alignments:
    return {key: np.array(ids, np.int32) for key, *ids in map(str.split, archive.decode().split("\n")[:-1])}


def format_alignments(alignments: Alignments) -> bytes:
    return "".join(f"{key} {' '.join(map(str, ids.tolist()))}\n" for key, ids in alignments.items()).encode()


@functools.lru_cache(maxsize=1)  # a worker's jobs mostly share their graph
def _searcher(model: Path, graph: Path) -> Searcher:
    return Searcher(read_graph(graph / "HCLG.fst", load_gmms(model).pdfs))


@functools.lru_cache(maxsize=2)
def _coarse(model: Path, share: float) -> Gmms:
    return coarsened(load_gmms(model), share)


def raw_lattice(lattice: Lattice, lm_weight: float) -> bytes:
    """As Kaldi stores one that is not determinised: with its acoustic costs unscaled."""
    links = lattice.links
    return lattice_bytes(
        links["source"], links["target"], lattice.arcs_of(links), links["acoustic"] * lm_weight, lattice.finals
    )


class Decoder:
    """Decodes one archive of MFCCs. `speakers` lists each one's utterances."""

    def __init__(self, model: Path, graph: Path, mfcc: bytes, speakers: Sequence[Sequence[str]]) -> None:
        self.model, self.speakers = model / "final.mdl", speakers
        self.searcher = _searcher(self.model.absolute(), graph.absolute())
        self.unadapted = dict(read_matrices(run(*transformed(model, STREAM), feed=mfcc)))
        self.features = dict(self.unadapted)
        self.is_adaptive = (model / "final.alimdl.npz").exists()
        self.in_use = model / "final.alimdl" if self.is_adaptive else self.model  # it suits the features as they are
        self.final, self.gmms = load_gmms(self.model), load_gmms(self.in_use)

    def best_paths(self, passes: FirstPasses) -> Alignments:
        """Their alignments are all that fMLLR needs. A frame that is skipped takes the state of its neighbour."""
        gmms, alignments = _coarse(self.in_use.absolute(), passes.gaussians), {}
        search = replace(passes.search, lm_weight=passes.search.lm_weight / passes.stride)
        for key, frames in self.features.items():
            step_of = (np.arange(len(frames)) / passes.stride).round().astype(int)
            searched = frames[np.unique(step_of, return_index=True)[1]]
            transitions = self.searcher.search(gmms.log_likelihoods(searched), search).best_path()["transition"]
            if len(ids := transitions[transitions > 0]) == len(searched):
                alignments[key] = ids[step_of]
        return alignments

    def align(self, words: Mapping[str, Sequence[str]], lang: Path, scratch: Path) -> Alignments:
        """Each utterance to the given words. One that cannot be aligned is left out."""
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
        likelihoods = ((key, self.gmms.log_likelihoods(frames)) for key, frames in self.features.items())
        arguments = self.model, ark(graphs), STREAM, TEXT_STREAM
        options = {"acoustic_scale": 0.1, "self_loop_scale": 0.1, "beam": 20, "retry_beam": 80}
        archive = call(
            "align-compiled-mapped", *arguments, feed=lambda pipe: write_matrices(pipe, likelihoods), **options
        )
        graphs.unlink()
        return parse_alignments(archive)

    def adapt(self, alignments: Alignments, silence_weight: float) -> None:
        """Estimate and apply a transform for each speaker's utterances."""
        for keys in self.speakers:
            if aligned := [key for key in keys if len(alignments.get(key, ())) == len(self.features[key])]:
                ids, frames, judged = (
                    np.concatenate([each[key] for key in aligned])
                    for each in (alignments, self.unadapted, self.features)
                )
                weights = np.where(self.final.is_silence[ids], silence_weight, 1).astype(np.float32)
                transform = estimate_fmllr(self.final, frames, self.final.pdfs[ids], weights, self.gmms, judged)
                self.features |= {key: self.unadapted[key] @ transform[:, :-1].T + transform[:, -1] for key in keys}
        self.in_use, self.gmms = self.model, self.final

    def adapt_alone(self, passes: FirstPasses) -> Alignments:
        """Adapt to the decoder's own best paths, and return the last of them."""
        alignments: Alignments = {}
        for _ in range(passes.count if self.is_adaptive else 0):
            alignments = self.best_paths(passes)
            self.adapt(alignments, passes.silence_weight)
        return alignments

    def adapt_to(self, alignments: Alignments, silence_weight: float) -> None:
        """Adapt to given alignments: twice, as the Gaussians' posteriors improve with the transform."""
        for _ in range(2 if self.is_adaptive else 0):
            self.adapt(alignments, silence_weight)

    def adapt_to_words(
        self, words: Mapping[str, Sequence[str]], passes: FirstPasses, lang: Path, scratch: Path
    ) -> None:
        """Another system's words take the place of the last best-path pass."""
        self.adapt_alone(replace(passes, count=max(passes.count - 1, 1)))
        self.adapt_to(self.align(words, lang, scratch), passes.silence_weight)

    def lattices(self, settings: LatticePass) -> bytes:
        """As an archive, with each sequence of words once."""
        search, beam = settings.search, settings.lattice_beam

        def feed(pipe: IO[bytes]) -> None:
            for key, frames in self.features.items():
                lattice = self.searcher.search(self.gmms.log_likelihoods(frames), search, beam)
                pipe.write(f"{key} ".encode() + raw_lattice(lattice, search.lm_weight))

        return call(
            "lattice-determinize-pruned", STREAM, STREAM, acoustic_scale=1 / search.lm_weight, beam=beam, feed=feed
        )
