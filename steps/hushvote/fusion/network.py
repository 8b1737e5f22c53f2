"""ROVER's word network, built and voted on by the rules of NIST's program, down to its rounding and its ties.

A network is an array (slots, systems) of word positions within each system's hypothesis, with -1 for NULL.
`firsts` says where each of its systems' hypotheses begins in the arrays `words` and `numbers`.
"""

import numpy as np

from hushvote.arrays import Array
from hushvote.compiled import exact

NULL = -1
MEAN_CONFIDENCE, CONFIDENCE_SHARE = 0, 2  # places in voting.METHODS, where the others take the largest
SUBSTITUTE, PAIR_WITH_NULL, GAP, SLIGHT = np.float32(4), np.float32(1), np.float32(3), np.float32(0.001)
LONGEST = 15_000  # words in one stretch: the search's table grows with the square


@exact
def _opener(network: Array, slot: int) -> int:
    """The system whose word opened the slot."""
    system = 0
    while network[slot, system] == NULL:
        system += 1
    return system


@exact
def _entries(network: Array, slot: int, firsts: Array, entries: Array) -> None:
    """A slot's words as indices, in NIST's order: the word that opened the slot, then the others by system."""
    opener = _opener(network, slot)
    for system in range(network.shape[1]):
        place = 0 if system == opener else system + (system < opener)
        entries[place] = NULL if network[slot, system] == NULL else firsts[system] + network[slot, system]


@exact
def _search(network: Array, firsts: Array, count: int, words: Array, numbers: Array, timed: bool) -> Array:
    """For each slot and number of new words used: twice the insertions that end its best path, plus 1 if paired."""
    slots, depth = network.shape
    first, entries = firsts[depth], np.empty(depth, np.int64)
    table, rows = np.empty((slots, count + 1), np.int16), np.empty((4, count + 1), np.float32)
    before, best, inserting, pairing = rows[0], rows[1], rows[2], rows[3]
    before[0] = 0
    for j in range(count):
        inserting[j] = np.float32(numbers[first + j, 1]) if timed else GAP
        before[j + 1] = before[j] + inserting[j]

    for slot in range(slots):
        _entries(network, slot, firsts, entries)
        for place in range(depth):
            entry = entries[place]
            word = NULL if entry == NULL else words[entry]
            repeated = False
            for earlier in range(place):
                repeated |= word == (NULL if entries[earlier] == NULL else words[entries[earlier]])
            if repeated and not timed:
                continue  # its row would equal the earlier one, which wins ties
            if timed:
                start, duration = (0.0, 0.0) if entry == NULL else (numbers[entry, 0], numbers[entry, 1])
                skipping = SLIGHT if entry == NULL else np.float32(duration)
                for j in range(count):
                    new_start, new_end = numbers[first + j, 0], numbers[first + j, 0] + numbers[first + j, 1]
                    apart = abs(start - new_start) + abs(start + duration - new_end)
                    pairing[j] = apart + 0.001 * (words[first + j] != word)
            else:
                skipping, differing = (SLIGHT, PAIR_WITH_NULL) if entry == NULL else (GAP, SUBSTITUTE)
                for j in range(count):
                    pairing[j] = np.float32(0) if words[first + j] == word else differing

            cost, move = before[0] + skipping, 0
            for j in range(count + 1):
                if j:
                    paired = before[j - 1] + pairing[j - 1]
                    skipped = before[j] + skipping
                    inserted = cost + inserting[j - 1]
                    cost = min(inserted, min(paired, skipped))
                    move = 1 if paired == cost else 0 if skipped < inserted else move + 2
                if place == 0 or cost < best[j]:
                    best[j], table[slot, j] = cost, move
        before, best = best, before
    return table


@exact
def _merge(network: Array, firsts: Array, count: int, words: Array, numbers: Array, timed: bool) -> Array:
    """The network with one more system, whose hypothesis has `count` words."""
    table = _search(network, firsts, count, words, numbers, timed)
    slots, depth = network.shape
    merged = np.full((slots + count, depth + 1), NULL, np.int16)
    row, j = slots + count, count
    for slot in range(slots - 1, -2, -1):
        move = table[slot, j] if slot >= 0 else 2 * j
        for _ in range(move // 2):
            row, j = row - 1, j - 1
            merged[row, depth] = j
        if slot >= 0:
            row -= 1
            for system in range(depth):
                merged[row, system] = network[slot, system]
            if move % 2:
                j -= 1
                merged[row, depth] = j
    return merged[row:]


@exact
def score_of(
    candidate: int,
    entries: Array,
    firsts: Array,
    words: Array,
    numbers: Array,
    weights: Array,
    rule: tuple[int, float, float],
) -> float:
    """NIST's score for a word, or NULL, in the slot whose row of the network is `entries`."""
    method, alpha, null_confidence = rule
    votes = all_votes = total = all_total = largest = 0.0
    for system in range(len(entries)):
        entry, is_null = firsts[system] + entries[system], entries[system] == NULL
        confidence = null_confidence if is_null else numbers[entry, 2]
        all_votes += weights[system]
        all_total += weights[system] * confidence
        if (NULL if is_null else words[entry]) == candidate:
            votes += weights[system]
            total += weights[system] * confidence
            largest = max(largest, confidence)
    if method == CONFIDENCE_SHARE:
        evidence = total / all_total if all_total else 0.0
    else:
        evidence = total / votes if method == MEAN_CONFIDENCE else largest
    return votes / all_votes if alpha == 1 else alpha * (votes / all_votes) + (1 - alpha) * evidence


@exact
def _winner(
    network: Array,
    slot: int,
    firsts: Array,
    words: Array,
    numbers: Array,
    weights: Array,
    rule: tuple[int, float, float],
) -> int:
    """The word, or NULL, that wins a slot. The word that opened it is scored only if it has a rival."""
    opener = _opener(network, slot)
    winner, best = words[firsts[opener] + network[slot, opener]], np.nan
    for system in range(network.shape[1]):
        candidate = NULL if network[slot, system] == NULL else words[firsts[system] + network[slot, system]]
        if candidate != winner:
            if np.isnan(best):
                best = score_of(winner, network[slot], firsts, words, numbers, weights, rule)
            score = score_of(candidate, network[slot], firsts, words, numbers, weights, rule)
            if score > best:
                winner, best = candidate, score
    return winner


@exact
def build_network(spans: Array, words: Array, numbers: Array, timed: bool) -> Array:
    """Merge the hypotheses `spans` (systems, 2) in order."""
    network, firsts = np.empty((0, 0), np.int16), spans[:, 0].copy()
    for system in range(len(spans)):
        network = _merge(network, firsts, spans[system, 1] - spans[system, 0], words, numbers, timed)
    return network


@exact
def build_networks(spans: Array, words: Array, numbers: Array) -> tuple[Array, Array]:
    """The networks of (stretches, systems, 2) end to end, as indices into `words`, and each slot's stretch."""
    networks = [build_network(spans[stretch], words, numbers, False) for stretch in range(len(spans))]
    slots = sum([len(network) for network in networks])
    entries, owners, used = np.empty((slots, spans.shape[1]), np.int64), np.empty(slots, np.int64), 0
    for stretch, network in enumerate(networks):
        for row in network:
            for system, place in enumerate(row):
                entries[used, system] = NULL if place == NULL else spans[stretch, system, 0] + place
            owners[used] = stretch
            used += 1
    return entries, owners


@exact
def fuse_stretches(
    spans: Array, words: Array, numbers: Array, weights: Array, rule: tuple[int, float, float], timed: bool
) -> tuple[Array, Array]:
    """Vote on stretches (stretches, systems, 2). For every slot: (stretch, winner), and its voters' mean numbers."""
    winners, means, used = np.empty((len(words), 2), np.int64), np.zeros((len(words), 3)), 0
    for stretch in range(len(spans)):
        network, firsts = build_network(spans[stretch], words, numbers, timed), spans[stretch, :, 0].copy()
        for slot in range(len(network)):
            winner, voters = _winner(network, slot, firsts, words, numbers, weights, rule), 0
            for system in range(len(firsts)):
                if network[slot, system] != NULL and words[firsts[system] + network[slot, system]] == winner:
                    voters += 1
                    for column in range(3):
                        means[used, column] += numbers[firsts[system] + network[slot, system], column]
            for column in range(3):
                means[used, column] /= max(voters, 1)
            winners[used, 0], winners[used, 1] = stretch, winner
            used += 1
    return winners[:used], means[:used]


@exact
def fuse_subsets(
    subsets: Array,
    spans: Array,
    twins: Array,
    words: Array,
    numbers: Array,
    weights: Array,
    rule: tuple[int, float, float],
) -> Array:
    """One utterance fused under every subset: the winning words, each subset's followed by a 0.

    `twins` names for each system the first one with the same words. Networks depend on words alone, so they
    are kept in a tree by twins and each is built once.
    """
    count, size = subsets.shape
    networks, children = [np.empty((0, 0), np.int16)], np.empty((count * size + 1, len(spans)), np.int32)
    children[0] = 0
    fused, used = np.empty(count * (size * (spans[:, 1] - spans[:, 0]).max() + 1), np.uint32), 0
    firsts, votes = np.empty(size, np.int64), np.empty(size)
    for subset in range(count):
        node = 0
        for depth in range(size):
            system = subsets[subset, depth]
            firsts[depth], votes[depth] = spans[system, 0], weights[system]
            if not children[node, twins[system]]:
                children[node, twins[system]] = len(networks)
                children[len(networks)] = 0
                networks.append(
                    _merge(networks[node], firsts, spans[system, 1] - spans[system, 0], words, numbers, False)
                )
            node = children[node, twins[system]]
        network = networks[node]
        for slot in range(len(network)):
            winner = _winner(network, slot, firsts, words, numbers, votes, rule)
            if winner != NULL:
                fused[used] = winner
                used += 1
        fused[used] = 0
        used += 1
    return fused[:used]
