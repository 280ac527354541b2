"""From blocks of text to word sets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.memory import is_one_machine, total_memory
from sparktopic.mining.growth import Effort
from sparktopic.mining.matching import Matcher
from sparktopic.mining.rows import first_equal
from sparktopic.mining.scoring import score
from sparktopic.mining.selection import best_of_each_size, within_budget
from sparktopic.mining.sets import WordSets
from sparktopic.mining.settings import MiningSettings
from sparktopic.mining.shards import Search
from sparktopic.mining.transactions import (
    Census,
    clean_transactions,
    count_tokens,
    plain_transactions,
    sample,
    take_census,
)
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block

__all__ = ["MiningSettings", "frequent_sets", "mine"]

# A search stops beyond this many frequent sets, unless `max_sets` is larger,
SET_LIMIT = 10_000_000
# or beyond this many steps: a fixed allowance and one for each token.
STEP_LIMIT = 2_000_000_000
STEPS_PER_TOKEN = 2_000
# A frequent set, with its copies while the shards are joined.
BYTES_PER_SET = 128
# With the default support, candidates come from a sample of about this many tokens.
SAMPLE_TOKENS = 6_000_000
# Lower counts than this in a sample are mostly chance.
_LEAST_SAMPLE_SUPPORT = 10
# Candidates of each size beyond the budget, to stand in for those that the last pass rejects.
_SPARE_PLACES = 10_000
# Up to this many tasks send their best sets straight to the driver, which saves a stage.
_DIRECT_TASKS = 4

_STAGE = "Mining word sets"


def mine(blocks: Partitions[Block], n_words: int, settings: MiningSettings) -> WordSets:
    """The best sets by PKL, best first. There may be none."""
    progress.report(_STAGE, 0, 3)
    share = 1.0
    if settings.plain:
        transactions = plain_transactions(blocks).cache()
    else:
        n_tokens = count_tokens(blocks)
        transactions = clean_transactions(blocks, n_tokens).cache()
        if settings.min_support is None and n_tokens > SAMPLE_TOKENS:
            share = SAMPLE_TOKENS / n_tokens
    try:
        census, sampled = take_census(transactions, n_words, share)
        units = transactions
        # A few huge documents make a poor sample, so then their sentences are sampled.
        if not share / 2 <= sampled.tokens / max(census.tokens, 1) <= share * 2:
            units = transactions.map(_sentences_as_documents)
            sampled = take_census(units, n_words, share)[1]
        progress.report(_STAGE, 1, 3)

        budget, min_documents = settings.budget_for(census), settings.documents_for(census)
        recount = share < 1 or min_documents > 1
        places = budget + _SPARE_PLACES if recount else budget
        searched = units.map(lambda block: sample(block, share))
        # A set that is frequent in all the text has a lower count in a sample.
        support = settings.support_for(census)
        support = max(min(support, _LEAST_SAMPLE_SUPPORT), round(support * share))
        found = _search(searched, sampled, settings, support, not settings.plain, places)
        sets = _collect_best(found, places)
        progress.report(_STAGE, 2, 3)

        if share < 1:
            sets = _rescore(transactions, sets, census, settings)
        elif recount:
            sets = sets.take(_count(transactions, sets)[1] >= min_documents)
    finally:
        transactions.release()
    progress.report(_STAGE, 3, 3)
    return within_budget(sets, budget)


def _sentences_as_documents(block: Block) -> Block:
    return replace(block, document_offsets=np.arange(block.n_sentences + 1, dtype=np.int64))


def frequent_sets(
    blocks: Partitions[Block], n_words: int, settings: MiningSettings
) -> Partitions[WordSets]:
    """Every frequent set with its plain sentence count and PKL, best first within each item."""
    progress.report(_STAGE, 0, 2)
    transactions = plain_transactions(blocks)
    census, _ = take_census(transactions, n_words)
    progress.report(_STAGE, 1, 2)
    found = _search(transactions, census, settings, settings.support_for(census), False, None)
    progress.report(_STAGE, 2, 2)
    return found.map(WordSets.best_first)


def _search(
    transactions: Partitions[Block],
    census: Census,
    settings: MiningSettings,
    support: int,
    clean: bool,
    places: int | None,
) -> Partitions[WordSets]:
    """Search within the limits. A default support doubles until it fits; a given one must fit."""
    max_sets = max(SET_LIMIT, int(settings.max_sets or 0))
    max_steps = (STEP_LIMIT + STEPS_PER_TOKEN * census.tokens) * max_sets // SET_LIMIT
    room = max(SET_LIMIT, total_memory() // BYTES_PER_SET) if is_one_machine() else max_sets
    limit = Effort(min(max_sets, room), min(max_steps, 2**62))
    search = Search(census, int(settings.max_size), support, limit, clean, places)
    while (found := search.run(transactions)) is None:
        if room < max_sets:  # Raising the support here would make the result the machine's.
            raise InputError(
                f"maxSets (--max-sets) is {max_sets:,}, but this machine's memory holds {room:,} "
                "frequent sets, and the search goes beyond that. Lower maxSets or maxSize "
                "(--max-size), raise minSupport (--min-support), or mine on a cluster."
            )
        if settings.min_support is not None:
            raise InputError(
                f"Mining stopped at its limit of {limit.sets:,} frequent sets or {limit.steps:,} "
                f"steps: too many sets of up to {search.max_size} words are in at least "
                f"{search.min_support:,} sentences. Long or repeated sentences are the usual "
                "cause. Raise minSupport (--min-support) or leave it out, lower maxSize "
                f"(--max-size), or lift both limits with maxSets (--max-sets) above {limit.sets:,}."
            )
        search = replace(search, min_support=2 * search.min_support)
    return found


def _collect_best(found: Partitions[WordSets], places: int) -> WordSets:
    """The best `places` sets of each size, on the driver."""

    def best(parts: Iterator[WordSets]) -> list[WordSets]:
        return [best_of_each_size(WordSets.concatenate(list(parts)), places)]

    if found.cores > _DIRECT_TASKS:
        found = found.map(lambda sets: (0, sets)).shuffle(1).map_partitions(best)
    return best(iter(found.collect()))[0]


def _count(transactions: Partitions[Block], sets: WordSets) -> np.ndarray:
    """int64 (2, n_sets): the sentences and the documents that hold each set."""
    matcher = Matcher(sets)

    def add_up(blocks: Iterator[Block]) -> np.ndarray:
        totals = np.zeros((2, matcher.n_sets), np.int64)
        for block in blocks:
            _, ids, counts = matcher.count(block, once_per_document=False)
            totals[0] += np.bincount(ids, counts, matcher.n_sets).astype(np.int64)
            totals[1] += np.bincount(ids, minlength=matcher.n_sets)
        return totals

    return transactions.sum(add_up)


def _rescore(
    transactions: Partitions[Block], candidates: WordSets, census: Census, settings: MiningSettings
) -> WordSets:
    """Count a sample's candidates and their subsets in all the text, and judge them again."""
    words, sizes, width = [candidates.words], candidates.sizes, candidates.words.shape[1]
    for column in range(width):
        rest = np.delete(candidates.words[sizes > max(column, 2)], column, axis=1)
        words.append(np.pad(rest, ((0, 0), (0, 1)), constant_values=-1))
    listed = np.concatenate(words)
    starts = np.arange(len(listed)) * width
    listed = listed[first_equal(listed.ravel(), starts, starts + width) == np.arange(len(listed))]

    counts, documents = _count(transactions, WordSets.unscored(listed, np.zeros(len(listed))))
    counted = WordSets.unscored(listed, counts)
    common = (counts >= settings.support_for(census)) & (
        documents >= settings.documents_for(census)
    )
    return score(counted.take(np.flatnonzero(common[: len(candidates)])), counted, census, True)
