"""Kept lattices: best paths under many weights at once, and words with times and confidences."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import exact
from hushvote.recognisers.kaldi.lang import phones_file
from hushvote.recognisers.kaldi.programs import STREAM, TEXT_STREAM, command, run

Weights = tuple[float, float]  # the LM weight and the word insertion penalty


@exact
def _best_paths(arcs: Array, weights: Array) -> tuple[Array, Array]:
    """Arcs are rows (source, target, word, graph cost, acoustic cost), each after all that lead into it."""
    end = int(arcs[:, 1].max())
    words, lengths = np.zeros((len(weights), end), np.int32), np.zeros(len(weights), np.int64)
    costs, entered_by = np.empty(end + 1), np.zeros(end + 1, np.int64)
    for index in range(len(weights)):
        lm_weight, penalty = weights[index]
        costs[:] = np.inf
        costs[0] = 0
        for arc in range(len(arcs)):
            source, target = int(arcs[arc, 0]), int(arcs[arc, 1])
            cost = costs[source] + arcs[arc, 3] + arcs[arc, 4] / lm_weight + penalty * (arcs[arc, 2] > 0)
            if cost < costs[target]:
                costs[target], entered_by[target] = cost, arc
        state = end if costs[end] < np.inf else 0
        while state:
            if arcs[entered_by[state], 2]:
                words[index, lengths[index]] = arcs[entered_by[state], 2]
                lengths[index] += 1
            state = int(arcs[entered_by[state], 0])
    return words, lengths


def _arcs(lines: list[str]) -> Array:
    """A lattice's text as arcs, where the final states lead on to one last state."""
    rows = []
    for line in lines:
        fields = line.replace(",", " ").split()
        is_arc = len(fields) in (3, 5) and (len(fields) == 5 or "," not in line)
        rows.append([*(fields if is_arc else [fields[0], "-1", "0", *fields[1:]]), "0", "0"][:5])
    arcs = np.array(rows, np.float64)
    arcs[arcs[:, 1] < 0, 1] = arcs[:, :2].max() + 1
    return arcs


def best_paths(lattices: bytes, weights: Sequence[Weights]) -> dict[str, list[tuple[int, ...]]]:
    """For each utterance, its word numbers under each of the weights."""
    # Pruning at an endless beam sorts the states topologically.
    text = run(
        command("lattice-rmali", STREAM, STREAM), command("lattice-prune", STREAM, TEXT_STREAM, beam=1e9), feed=lattices
    )
    grid, paths = np.array(weights, np.float64), {}
    for lattice in filter(None, re.split(r"\n\n+", text.decode())):
        key, *lines = lattice.split("\n")
        if lines:
            words, lengths = _best_paths(_arcs(lines), grid)
            paths[key.strip()] = [tuple(row[:length][::-1].tolist()) for row, length in zip(words, lengths)]
    return paths


def confident_words(
    lattices: bytes, lang: Path, model: Path, weights: Weights
) -> list[tuple[str, float, float, int, float]]:
    """The best paths as (utterance, start, duration, word number, confidence)."""
    ctm = run(
        command("lattice-add-penalty", STREAM, STREAM, word_ins_penalty=weights[1]),
        command("lattice-align-words", phones_file(lang, "word_boundary.int"), model / "final.mdl", STREAM, STREAM),
        command(
            "lattice-to-ctm-conf", STREAM, "-", inv_acoustic_scale=weights[0], decode_mbr=False, confidence_digits=4
        ),
        feed=lattices,
    )
    rows = map(str.split, ctm.decode().splitlines())
    return [
        (key, float(start), float(length), int(word), min(float(sure), 1)) for key, _, start, length, word, sure in rows
    ]
