"""Finding chosen word sets in text."""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from sparktopic.jit import kernel
from sparktopic.mining.sets import WordSets
from sparktopic.text.blocks import Block, offsets_of

# Matches are written to buffers of about this many entries.
_BUFFER = 1 << 22

# One machine instruction inside a kernel.
_trailing_zeros: Any = numbers.trailing_zeros


class Matcher:
    """Counts the sentences of each document that hold each of some distinct sets.

    The sets form a trie, rarest word first. Each word gets a bit for each of 64 sentences, so one
    AND tests a node against all of them, and no sentence costs more than one walk of the trie.
    """

    def __init__(self, sets: WordSets) -> None:
        self.n_sets = len(sets)
        # Node w is the root for word w. Deeper nodes follow level by level, ordered by parent.
        self._n_roots = n_nodes = int(sets.words.max(initial=0)) + 1
        sizes = sets.sizes
        ascending = np.sort(sets.words.astype(np.uint32), axis=1)  # the padding stays last
        nodes = ascending[np.arange(len(sets)), sizes - 1].astype(np.int64)
        parents, words = [np.empty(0, np.int64)], [np.arange(n_nodes)]
        for depth in range(2, sets.words.shape[1] + 1):
            rows = np.flatnonzero(sizes >= depth)
            edges, inverse = np.unique(
                nodes[rows] << 32 | ascending[rows, sizes[rows] - depth], return_inverse=True
            )
            nodes[rows] = n_nodes + inverse
            n_nodes += len(edges)
            parents.append(edges >> 32)
            words.append(edges & 0xFFFFFFFF)
        children = np.bincount(np.concatenate(parents), minlength=n_nodes)
        self._first_child = (self._n_roots + offsets_of(children)).astype(np.uint32)
        self._node_words = np.concatenate(words).astype(np.uint32)
        self._node_sets = np.full(n_nodes, -1, np.int32)
        self._node_sets[nodes] = np.arange(len(sets))

    def count(
        self, block: Block, once_per_document: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The documents-by-sets matrix of sentence counts, or of ones, in CSR form.

        Returns indptr int64 (n_documents + 1,), set ids int32, ascending in a row, and float32
        counts.
        """
        lengths = np.zeros(block.n_documents, np.int64)
        ids, counts = [np.empty(0, np.int32)], [np.empty(0, np.float32)]
        done = 0
        while done < block.n_documents:
            room = self.n_sets + min(_BUFFER, 8 * len(block.tokens))
            id_buffer, count_buffer = np.empty(room, np.int32), np.empty(room, np.float32)
            done, filled = _match(
                block.tokens,
                block.sentence_offsets,
                block.document_offsets,
                done,
                self._first_child,
                self._node_words,
                self._node_sets,
                np.zeros(self._n_roots, np.int64),
                np.empty((len(self._node_words) + 1, 2), np.int64),
                np.zeros(self.n_sets, np.int64),
                np.zeros(self.n_sets // 64 + 1, np.int64),
                np.zeros(self.n_sets // 4096 + 1, np.int64),
                lengths,
                id_buffer,
                count_buffer,
            )
            ids.append(id_buffer[:filled])
            counts.append(count_buffer[:filled])
        indptr = offsets_of(lengths)
        values = np.ones(indptr[-1], np.float32) if once_per_document else np.concatenate(counts)
        return indptr, np.concatenate(ids), values


@kernel
def _match(
    tokens: np.ndarray,
    sentence_offsets: np.ndarray,
    document_offsets: np.ndarray,
    document: int,
    first_child: np.ndarray,
    node_words: np.ndarray,
    node_sets: np.ndarray,
    masks: np.ndarray,
    queue: np.ndarray,
    totals: np.ndarray,
    found: np.ndarray,
    found_groups: np.ndarray,
    lengths: np.ndarray,
    ids: np.ndarray,
    counts: np.ndarray,
) -> tuple[int, int]:
    """Match from `document` on while there is room; return the next one and the entries written.

    first_child : uint32 (n_nodes + 1,); node_words, node_sets : uint32 and int32 (n_nodes,)
    masks : int64 (n_roots,), zeros; a bit for each sentence that holds the word
    queue : int64 (n_nodes + 1, 2), the nodes that match, and in which sentences
    totals : int64 (n_sets,), zeros
    found, found_groups : int64, zeros; a bit for each set, and one for each entry of `found`,
        which give a document's sets in order with no sort
    lengths : int64 (n_documents,), filled with each document's number of entries
    ids, counts : int32 and float32 (room,), filled from the front; room >= n_sets
    """
    filled = 0
    while document < len(lengths) and filled + len(totals) <= len(ids):
        end = document_offsets[document + 1]
        for first in range(document_offsets[document], end, 64):
            queued = 0
            for sentence in range(first, min(first + 64, end)):
                for position in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
                    word = tokens[position]
                    if word < len(masks):
                        queue[queued, 0] = word
                        queued += masks[word] == 0
                        masks[word] |= 1 << (sentence - first)
            n_roots = queued
            for index in range(n_roots):
                queue[index, 1] = masks[queue[index, 0]]

            index = 0
            while index < queued:
                node, mask = queue[index, 0], queue[index, 1]
                index += 1
                for child in range(first_child[node], first_child[node + 1]):
                    shared = mask & masks[node_words[child]]
                    queue[np.uint64(queued), 0], queue[np.uint64(queued), 1] = child, shared
                    queued += shared != 0

            for index in range(n_roots):
                masks[queue[index, 0]] = 0
            for index in range(n_roots, queued):
                match, mask = node_sets[queue[index, 0]], queue[index, 1]
                if match >= 0:
                    found[match >> 6] |= 1 << (match & 63)
                    found_groups[match >> 12] |= 1 << (match >> 6 & 63)
                    n_sentences = 0
                    while mask:
                        mask &= mask - 1
                        n_sentences += 1
                    totals[match] += n_sentences

        start = filled
        for group in range(len(found_groups)):
            entries, found_groups[group] = found_groups[group], 0
            while entries:
                entry = group * 64 + _trailing_zeros(entries)
                entries &= entries - 1
                bits, found[entry] = found[entry], 0
                while bits:
                    match = entry * 64 + _trailing_zeros(bits)
                    bits &= bits - 1
                    ids[filled], counts[filled], totals[match] = match, totals[match], 0
                    filled += 1
        lengths[document] = filled - start
        document += 1
    return document, filled
