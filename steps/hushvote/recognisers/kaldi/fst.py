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
# A state's emitting arcs start at `first`, and its epsilon arcs at `middle`. `token` is for the search to write in.
STATE = np.dtype([("first", "u4"), ("middle", "u4"), ("end", "u4"), ("token", "u4")])
ARC = np.dtype([("weight", "f4"), ("target", "u4"), ("pdf", "i4"), ("stored_at", "i4")])


class Graph(NamedTuple):
    """HCLG for the search."""

    start: int
    states: Array  # of STATE
    arcs: Array  # of ARC; each state's emitting ones by rising weight, then its epsilon ones likewise
    finals: Array
    stored_arcs: Array  # as in the file, which is mapped and not read


def _header(kind: str, arc_type: str) -> bytes:
    return struct.pack("<i", MAGIC) + b"".join(
        struct.pack("<i", len(name)) + name.encode() for name in (kind, arc_type)
    )


@exact
def _sort_arcs(stored_states: Array, stored: Array, pdfs: Array, states: Array, arcs: Array) -> None:
    for stored_state, state in zip(stored_states, states):
        first, count = np.int64(stored_state.first), np.int64(stored_state.arcs)
        keys = np.empty(count)
        for index in range(count):
            keys[index] = stored[first + index].weight + (0 if stored[first + index].transition else 1e9)
        for place, was_at in enumerate(np.argsort(keys, kind="mergesort")):
            old, new = stored[first + was_at], arcs[first + place]
            new.weight, new.target, new.stored_at = old.weight, old.target, first + was_at
            new.pdf = pdfs[old.transition] if old.transition else -1
        state.first, state.middle, state.end = first, first + count - stored_state.epsilons, first + count


def read_graph(path: Path, pdfs: Array) -> Graph:
    """`pdfs` are by transition id."""
    header, content = _header("const", "standard"), np.memmap(path, np.uint8, "r").view(np.ndarray)
    if content[: len(header)].tobytes() != header:
        raise UserError(f"{path} is not a graph as Kaldi's mkgraph.sh writes it")
    _, flags, _, start, state_count, arc_count = COUNTS.unpack_from(content, len(header))
    step = ALIGNMENT if flags & IS_ALIGNED else 1
    states_at = len(header) + COUNTS.size + -(len(header) + COUNTS.size) % step
    stored_states = np.frombuffer(content, STORED_STATE, state_count, states_at)
    arcs_at = states_at + stored_states.nbytes + -stored_states.nbytes % step
    stored = np.frombuffer(content, STORED_ARC, arc_count, arcs_at)
    states, arcs = np.zeros(state_count, STATE), np.empty(arc_count, ARC)
    _sort_arcs(stored_states, stored, pdfs, states, arcs)
    return Graph(start, states, arcs, stored_states["final"].copy(), stored)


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
