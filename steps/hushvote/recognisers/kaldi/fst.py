"""OpenFst's binary files: a decoding graph in, and lattices out."""

import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import exact
from hushvote.errors import UserError

MAGIC, IS_ALIGNED, ALIGNMENT = 2125659606, 4, 16
COUNTS = struct.Struct("<iiQqqq")  # version, flags, properties, start, states, arcs
STORED_STATE = np.dtype([("final", "<f4"), ("first", "<u4"), ("arcs", "<u4"), ("epsilons", "<u4"), ("silent", "<u4")])
STORED_ARC = np.dtype([("transition", "<i4"), ("word", "<i4"), ("weight", "<f4"), ("target", "<i4")])
ARC = np.dtype([("weight", "f4"), ("target", "i4"), ("pdf", "i4"), ("stored_at", "i4")])


class Graph(NamedTuple):
    """HCLG for the search. State s has the emitting arcs from bounds[2s], then epsilon arcs from bounds[2s + 1]."""

    start: int
    bounds: Array
    arcs: Array  # of ARC; within each of those runs, by rising weight
    finals: Array
    stored_arcs: Array  # as in the file, which is mapped and not read


def _header(kind: str, arc_type: str) -> bytes:
    return struct.pack("<i", MAGIC) + b"".join(
        struct.pack("<i", len(name)) + name.encode() for name in (kind, arc_type)
    )


@exact
def _sort_arcs(states: Array, stored: Array, pdfs: Array, bounds: Array, arcs: Array) -> None:
    for state in range(len(states)):
        first, count = np.int64(states[state].first), np.int64(states[state].arcs)
        keys = np.empty(count)
        for index in range(count):
            keys[index] = stored[first + index].weight + (0 if stored[first + index].transition else 1e9)
        for place, was_at in enumerate(np.argsort(keys, kind="mergesort")):
            old, new = stored[first + was_at], arcs[first + place]
            new.weight, new.target, new.stored_at = old.weight, old.target, first + was_at
            new.pdf = pdfs[old.transition] if old.transition else -1
        bounds[2 * state], bounds[2 * state + 1] = first, first + count - states[state].epsilons
    bounds[-1] = len(arcs)


def read_graph(path: Path, pdfs: Array) -> Graph:
    """`pdfs` are by transition id."""
    header, content = _header("const", "standard"), np.memmap(path, np.uint8, "r").view(np.ndarray)
    if content[: len(header)].tobytes() != header:
        raise UserError(f"{path} is not a graph as Kaldi's mkgraph.sh writes it")
    _, flags, _, start, state_count, arc_count = COUNTS.unpack_from(content, len(header))
    step = ALIGNMENT if flags & IS_ALIGNED else 1
    states_at = len(header) + COUNTS.size + -(len(header) + COUNTS.size) % step
    states = np.frombuffer(content, STORED_STATE, state_count, states_at)
    stored = np.frombuffer(content, STORED_ARC, arc_count, states_at + states.nbytes + -states.nbytes % step)
    bounds, arcs = np.empty(2 * state_count + 1, np.int32), np.empty(arc_count, ARC)
    _sort_arcs(states, stored, pdfs, bounds, arcs)
    return Graph(start, bounds, arcs, states["final"].copy(), stored)


def lattice_bytes(sources: Array, targets: Array, arcs: Array, acoustic_costs: Array, finals: Array) -> bytes:
    """A lattice that starts in state 0, as Kaldi reads it. `arcs` are of STORED_ARC, and `finals` by state."""
    order, degrees = np.argsort(sources, kind="stable"), np.bincount(sources, minlength=len(finals))
    # A state is four 32-bit numbers: its two final costs and its 64-bit count of arcs. Each arc after it is five.
    states_at = 4 * np.arange(len(finals)) + 5 * (np.cumsum(degrees) - degrees)
    arcs_at = np.empty(len(arcs), np.int64)
    arcs_at[order] = 4 * (sources[order] + 1) + 5 * np.arange(len(arcs))
    whole = np.zeros(4 * len(finals) + 5 * len(arcs), "<i4")
    costs = whole.view("<f4")
    costs[states_at], costs[states_at + 1], whole[states_at + 2] = finals, np.where(finals < np.inf, 0, np.inf), degrees
    whole[arcs_at], whole[arcs_at + 1], whole[arcs_at + 4] = arcs["transition"], arcs["word"], targets
    costs[arcs_at + 2], costs[arcs_at + 3] = arcs["weight"], acoustic_costs
    return _header("vector", "lattice4") + COUNTS.pack(2, 0, 3, 0, len(finals), len(arcs)) + whole.tobytes()
