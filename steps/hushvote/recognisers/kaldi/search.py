"""Viterbi beam search over HCLG, for best paths and lattices alike.

A token is a graph state at a frame, with the cost of the best way there. A link is an arc that was taken between two
tokens. Both are rows of flat arrays, in order of time. When those fill up, whatever can no longer be within the lattice
beam of the best path is dropped, so memory follows the lattice and not the search.

Indices are unsigned where it counts, which spares numba its test for negative ones.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import exact
from hushvote.recognisers.kaldi.fst import Graph
from hushvote.recognisers.kaldi.settings import Search

TOKEN = np.dtype([("cost", "f8"), ("state", "u4"), ("frame", "i4")])  # `frame` counts those that it has consumed
LINK = np.dtype([("source", "u4"), ("target", "u4"), ("arc", "u4"), ("acoustic", "f4")])  # its cost, scaled
FIRST_ROOM = 1 << 19
BINS = 64  # of the histogram that stands in for sorting tokens
SLACK = 0.5  # Kaldi's beam-delta
ROUNDING = 1e-6


@exact
def _cutoff(tokens: Array, beam: float, max_active: int) -> tuple[int, float]:
    """The best token, and the beam that leaves about `max_active` of them."""
    best = 0
    for token in range(len(tokens)):
        if tokens[token].cost < tokens[best].cost:
            best = token
    if len(tokens) <= max_active:
        return best, beam
    histogram, least = np.zeros(BINS + 1, np.int32), tokens[best].cost
    for token in range(len(tokens)):
        histogram[min(int((tokens[token].cost - least) * (BINS / beam)), BINS)] += 1
    return best, beam * min(int(np.searchsorted(np.cumsum(histogram), max_active)) + 1, BINS) / BINS


@exact
def _advance(
    states: Array,
    arcs: Array,
    likelihoods: Array,
    peaks: Array,
    settings: tuple[float, float, int, float],
    tokens: Array,
    links: Array,
    progress: tuple[int, int, int, int],
) -> tuple[int, int, int, int]:
    """Go through the frames until they end or the arrays are full.

    `progress` is the next frame, the first of the last frame's tokens, and the tokens and links in use. Frame -1
    only follows the epsilon arcs from the start. `peaks` has each frame's highest likelihood.
    """
    scale, widest, max_active, lattice_beam = settings
    frames = len(likelihoods)
    waiting = np.empty(len(links) + 1, np.uint32)  # tokens whose epsilon arcs are yet to be followed
    for frame in range(progress[0], frames):
        _, previous, first, link_count = progress
        token_count, row = first, likelihoods[max(frame, 0)]
        best, beam = _cutoff(tokens[previous:first], widest, max_active)
        cutoff, next_cutoff = tokens[previous + best].cost + beam, np.inf
        beam, cheapest = min(beam + SLACK, widest), -scale * peaks[max(frame, 0)]
        if frame < 0:
            first, next_cutoff, waiting[0] = 0, widest, 0
        # The best token goes first, so that the cutoff is tight from the start. Epsilon arcs follow the emitting ones.
        turn, queued, followed = 0, int(frame < 0), 0
        while turn < first - previous or followed < queued:
            is_emitting = turn < first - previous
            if is_emitting:
                source = np.uint32(previous + (best if turn == 0 else turn - (turn <= best)))
                turn += 1
            else:
                source = waiting[followed]
                followed += 1
            cost = tokens[source].cost
            if cost > (cutoff if is_emitting else next_cutoff):
                continue
            state = states[tokens[source].state]
            start, end = (state.first, state.middle) if is_emitting else (state.middle, state.end)
            floor = cost + cheapest if is_emitting else cost
            if link_count + np.int64(end - start) > len(links):
                return progress
            for index in range(start, end):
                arc = arcs[index]
                if floor + arc.weight > next_cutoff:
                    break
                acoustic = np.float32(-scale * row[np.uint32(arc.pdf)]) if is_emitting else np.float32(0)
                total = cost + arc.weight + acoustic
                if total > next_cutoff:
                    continue
                next_cutoff = min(next_cutoff, total + beam)
                reached = states[arc.target]
                target = reached.token
                if not (first <= target < token_count and tokens[target].state == arc.target):
                    target = reached.token = np.uint32(token_count)
                    tokens[target].cost, tokens[target].state, tokens[target].frame = np.inf, arc.target, frame + 1
                    token_count += 1
                if total < tokens[target].cost + lattice_beam:
                    link = links[np.uint32(link_count)]
                    link.source, link.target, link.arc, link.acoustic = source, target, index, acoustic
                    link_count += 1
                    if total < tokens[target].cost:
                        tokens[target].cost = total
                        if reached.end > reached.middle:
                            waiting[queued] = target
                            queued += 1
        if token_count == first:  # a dead end: the lattice stops short, as Kaldi's does
            return frames, previous, first, link_count
        progress = frame + 1, first, token_count, link_count
    return progress


@exact
def _slack(link: Any, arcs: Array, tokens: Array) -> float:
    """How much worse than the best way into its target a link is."""
    return tokens[link.source].cost + arcs[link.arc].weight + link.acoustic - tokens[link.target].cost


@exact
def _prune(arcs: Array, tokens: Array, links: Array, last_excess: Array, beam: float) -> tuple[int, int]:
    """Keep what lies within the beam of the best way to the last tokens, and return how many tokens and links that is.

    Those tokens start with `last_excess`, which is how much worse than the best of them they count as.
    """
    excess = np.full(len(tokens), np.inf, np.float32)
    excess[len(tokens) - len(last_excess) :] = last_excess
    index, frame_end, must_repeat = len(links) - 1, len(links) - 1, False
    while index >= 0:
        link = links[index]
        if excess[link.target] <= beam:
            total = np.float32(excess[link.target] + _slack(link, arcs, tokens))
            if total < excess[link.source]:
                excess[link.source] = total
                must_repeat |= arcs[link.arc].pdf < 0  # epsilon links are in no order, so their run is gone over again
        if link.acoustic == 0 and (index == 0 or links[index - 1].acoustic != 0) and must_repeat:
            index, must_repeat = frame_end, False
        else:
            index -= 1
            if link.acoustic != 0:
                frame_end = index

    numbers, token_count, link_count = np.empty(len(tokens), np.int32), 0, 0
    for token in range(len(tokens)):
        numbers[token] = token_count
        token_count += excess[token] <= beam
    for index in range(len(links)):
        link = links[index]
        if excess[link.target] <= beam and np.float32(excess[link.target] + _slack(link, arcs, tokens)) <= beam:
            links[link_count] = link
            kept = links[link_count]
            kept.source, kept.target = numbers[kept.source], numbers[kept.target]
            link_count += 1
    for token in range(len(tokens)):
        if excess[token] <= beam:
            tokens[numbers[token]] = tokens[token]
    return token_count, link_count


@exact
def _trace_back(arcs: Array, tokens: Array, links: Array, token: int) -> Array:
    """The links of the best way to a token, which were made in that order."""
    path, length = np.empty(len(links), np.int32), 0
    for index in range(len(links) - 1, -1, -1):
        if links[index].target == token and _slack(links[index], arcs, tokens) <= ROUNDING:
            token, path[length] = links[index].source, index
            length += 1
    return path[:length][::-1]


@dataclass(frozen=True)
class Lattice:
    """Token 0 is the start."""

    graph: Graph
    tokens: Array
    links: Array
    finals: Array  # each token's cost for ending there

    @property
    def cost(self) -> float:
        return float((self.tokens["cost"] + self.finals).min())

    def arcs_of(self, links: Array) -> Array:
        """With their transition ids, words and weights."""
        return self.graph.stored_arcs[self.graph.arcs["stored_at"][links["arc"]]]

    def best_path(self) -> Array:
        last = int((self.tokens["cost"] + self.finals).argmin())
        return self.arcs_of(self.links[_trace_back(self.graph.arcs, self.tokens, self.links, last)])


class Searcher:
    """Keeps its arrays from one utterance to the next."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.tokens, self.links = np.empty(FIRST_ROOM + 1, TOKEN), np.empty(FIRST_ROOM, LINK)  # a token needs a link

    def _final_costs(self, tokens: Array) -> Array:
        """If no token is in a final state, any will do."""
        finals = self.graph.finals[tokens["state"]]
        return finals if (finals < np.inf).any() else np.zeros_like(finals)

    def search(self, likelihoods: Array, settings: Search, lattice_beam: float = 0) -> Lattice:
        """`likelihoods` has the shape (frames, pdfs)."""
        graph, kept_beam, frames = self.graph, lattice_beam + ROUNDING, len(likelihoods)
        rule = 1 / settings.lm_weight, float(settings.beam), settings.max_active, float(lattice_beam)
        self.tokens[0], graph.states["token"][graph.start] = (0, graph.start, 0), 0
        peaks, progress = likelihoods.max(axis=1), (-1, 0, 1, 0)
        while True:
            progress = _advance(graph.states, graph.arcs, likelihoods, peaks, rule, self.tokens, self.links, progress)
            frame, first, token_count, link_count = progress
            last = self.tokens[first:token_count].copy()
            costs = last["cost"] + self._final_costs(last)
            excess = costs - costs.min() if frame == frames else np.zeros(len(last))
            token_count, link_count = _prune(
                graph.arcs, self.tokens[:token_count], self.links[:link_count], excess, kept_beam
            )
            if frame == frames:
                break
            is_frame_large, is_lattice_large = progress[3] < len(self.links) / 2, link_count > len(self.links) / 4
            if is_frame_large or is_lattice_large:
                self.links = np.resize(self.links, 2 * len(self.links))
                self.tokens = np.resize(self.tokens, len(self.links) + 1)
            progress = frame, token_count - len(last), token_count, link_count

        tokens, finals = self.tokens[:token_count].copy(), np.full(token_count, np.inf, np.float32)
        is_last = tokens["frame"] == last["frame"][0]
        finals[is_last] = self._final_costs(tokens[is_last])
        return Lattice(graph, tokens, self.links[:link_count].copy(), finals)
