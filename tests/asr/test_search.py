"""Our search against Kaldi's decoders, with beams so wide that both are exact."""

import random
import tracemalloc

import numpy as np
import pytest

from hushvote.recognisers.kaldi import search
from hushvote.recognisers.kaldi.fst import read_graph
from hushvote.recognisers.kaldi.likelihoods import load_gmms
from hushvote.recognisers.kaldi.programs import run
from hushvote.recognisers.kaldi.search import Searcher
from hushvote.recognisers.kaldi.settings import Search
from kaldi_reference import check_against_kaldi

WIDE = Search(lm_weight=10, beam=200, max_active=10**9)


def random_graph(path, seed, transitions, states=60):
    """Epsilon arcs only lead to higher states, so they form chains but no cycle. Some have words or negative costs."""
    chance, lines = random.Random(seed), []
    for state in range(states):
        for _ in range(chance.randint(1, 4)):
            word = chance.choice([0, 0, 0, chance.randint(1, 9)])
            lines.append(
                f"{state} {chance.randrange(states)} {chance.randint(1, transitions)} {word} {chance.random() * 3}"
            )
        for target in chance.sample(range(state + 1, states), min(chance.randint(0, 2), states - state - 1)):
            lines.append(f"{state} {target} 0 {chance.choice([0, chance.randint(1, 9)])} {chance.uniform(-0.2, 3)}")
    lines += [f"{state} {chance.random()}" for state in chance.sample(range(states), states // 3)]
    run(["fstcompile"], ["fstconvert", "--fst_type=const", "-", str(path)], feed="\n".join(lines).encode())
    return path


@pytest.fixture
def model(tiny_run):
    return tiny_run.work / "exp/tri1/final.mdl"


@pytest.mark.parametrize("seed", range(6))
def test_random_graphs(model, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(search, "FIRST_ROOM", 64 if seed % 2 else search.FIRST_ROOM)  # pruning on the way, or not
    gmms, generator = load_gmms(model), np.random.default_rng(seed)
    graph = random_graph(tmp_path / "HCLG.fst", seed, len(gmms.pdfs) - 1)
    shapes = {f"u{frames}": (frames, len(gmms.bounds) - 1) for frames in (1, 2, 15, 40)}
    likelihoods = {key: generator.normal(-50, 15, shape).astype(np.float32) for key, shape in shapes.items()}
    check_against_kaldi(model, graph, likelihoods, WIDE, lattice_beam=3)


def test_memory_follows_the_lattice_and_not_the_search(tiny_run, model):
    gmms = load_gmms(model)
    searcher = Searcher(read_graph(model.parent / "graph/HCLG.fst", gmms.pdfs))
    likelihoods = np.random.default_rng(0).normal(-80, 10, (30_000, len(gmms.bounds) - 1)).astype(np.float32)
    searcher.search(likelihoods[:10], Search(10, 16, 2000), 2)
    tracemalloc.start()
    lattice = searcher.search(likelihoods, Search(10, 16, 2000), 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.count_nonzero(lattice.best_path()["transition"]) == len(likelihoods)
    assert peak < 250e6  # keeping every token and link of these five minutes would take over 1 GB
