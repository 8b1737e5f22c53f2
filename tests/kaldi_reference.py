"""Kaldi's own lattice decoder as the reference for our search."""

import numpy as np
import pytest

from hushvote.recognisers.kaldi.archives import write_matrices
from hushvote.recognisers.kaldi.decoding import parse_alignments, raw_lattice
from hushvote.recognisers.kaldi.fst import read_graph
from hushvote.recognisers.kaldi.likelihoods import load_gmms
from hushvote.recognisers.kaldi.programs import STREAM, TEXT_STREAM, call, command, run
from hushvote.recognisers.kaldi.search import Searcher

NOWHERE = "ark:/dev/null"


def best(lattices, lm_weight):
    """By utterance: the best path's words, its transition ids, and its cost."""
    one = command("lattice-1best", STREAM, STREAM, acoustic_scale=1 / lm_weight)
    outputs = []
    for place in range(4):
        tables = [TEXT_STREAM if each == place else NOWHERE for each in range(4)]
        outputs.append(run(one, command("nbest-to-linear", STREAM, *tables), feed=lattices))
    ids, words = map(parse_alignments, outputs[:2])
    graph, acoustic = (dict(map(str.split, each.decode().splitlines())) for each in outputs[2:])
    return {
        key: (words[key].tolist(), ids[key].tolist(), float(graph[key]) + float(acoustic[key]) / lm_weight)
        for key in ids
    }


def check_against_kaldi(model, graph, likelihoods, search, lattice_beam):
    """Returns our lattices and Kaldi's."""
    scale, searcher = 1 / search.lm_weight, Searcher(read_graph(graph, load_gmms(model).pdfs))
    beams = {"beam": search.beam, "max_active": search.max_active, "lattice_beam": lattice_beam}
    theirs = call(
        "latgen-faster-mapped",
        *(model, graph, STREAM, STREAM),
        **beams,
        acoustic_scale=scale,
        allow_partial=True,
        feed=lambda pipe: write_matrices(pipe, likelihoods.items()),
    )
    for key, (words, ids, cost) in best(theirs, search.lm_weight).items():
        lattice = searcher.search(likelihoods[key], search)
        path = lattice.best_path()
        assert path["word"][path["word"] > 0].tolist() == words
        assert path["transition"][path["transition"] > 0].tolist() == ids
        assert lattice.cost == pytest.approx(cost, rel=1e-4, abs=0.01)

    raw = (
        f"{key} ".encode() + raw_lattice(searcher.search(each, search, lattice_beam), search.lm_weight)
        for key, each in likelihoods.items()
    )
    ours = call(
        "lattice-determinize-pruned", STREAM, STREAM, acoustic_scale=scale, beam=lattice_beam, feed=b"".join(raw)
    )
    for lm_weight in search.lm_weight * np.array([0.8, 1.25]):
        expected, found = (best(each, lm_weight) for each in (theirs, ours))
        assert found.keys() == likelihoods.keys()
        assert {key: words for key, (words, _, _) in found.items()} == {
            key: words for key, (words, _, _) in expected.items()
        }
    return ours, theirs
