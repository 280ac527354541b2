"""What a user would run in place of each of our commands.

    python -m peers.programs NAME JOB      # from the benchmarks folder; see `features.Job`

Programs that apply a model get our topics or vectors in their own format, from a `prepare_` one.
"""

import pickle
import re
import sys
from collections.abc import Sequence
from typing import Any

from features import SWEEP, Job

# In a sweep, a fifth of the sweeps with which tomotopy is still behind our defaults.
_GIBBS_SWEEPS = 200
_shared: Any


def pyfim(job: Job) -> None:
    import fim
    import pandas as pd

    from peers import text

    whole = text.read(job.corpus)["text"]
    sentences = [each for document in whole for each in re.split(r"[.!?]\s|\n\n", document)]
    baskets = [line.split() for line in text.tokenised(sentences, job.language)]
    found = fim.fpgrowth(baskets, target="s", supp=-job.support, zmin=2, zmax=4)
    pd.DataFrame(found, columns=["words", "count"]).to_parquet(job.folder / "pyfim.parquet")


def prepare_gensim(job: Job) -> None:
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel

    from sparktopic import FittedTopics

    ours = FittedTopics.load(job.lda)
    words = Dictionary()
    words.token2id = {term: i for i, term in enumerate(ours.encoder.vocabulary.terms.to_pylist())}
    model = LdaModel(num_topics=ours.k, id2word=words, alpha=ours.alpha)
    model.state.sstats[:] = ours.counts.T
    model.sync_state()
    model.save(str(job.folder / "gensim"))


def _lda(job: Job) -> Any:
    from gensim.models import LdaModel

    return LdaModel.load(str(job.folder / "gensim"))


def _infer(texts: Sequence[str]) -> Any:
    from peers import text

    model, language = _shared
    gamma, _ = model.inference([model.id2word.doc2bow(text.stems(x, language)) for x in texts])
    return gamma / gamma.sum(axis=1, keepdims=True)


def _mixtures(job: Job) -> tuple[Any, Any, list[Any]]:
    from threadpoolctl import threadpool_limits

    from peers import text

    global _shared
    _shared = _lda(job), job.language
    threadpool_limits(1)
    frame = text.read(job.corpus)
    return _shared[0], frame, text.on_all_cores(_infer, frame["text"].tolist())


def gensim_transform(job: Job) -> None:
    _, frame, mixtures = _mixtures(job)
    frame.assign(topicDistribution=mixtures).to_parquet(job.folder / "gensim.parquet")


def gensim_topics(job: Job) -> None:
    print(_lda(job).show_topics(-1))


def gensim_coherence(job: Job) -> None:
    from gensim.models import CoherenceModel

    from peers import text

    lines = text.tokenised(text.read(job.corpus)["text"].tolist(), job.language)
    model, texts = _lda(job), [line.split() for line in lines]
    for measure in "c_npmi", "c_v":
        print(CoherenceModel(model, texts=texts, coherence=measure, topn=10).get_coherence())


def pyldavis(job: Job) -> None:
    import pyLDAvis

    model, frame, mixtures = _mixtures(job)
    words = [model.id2word[index] for index in range(model.num_terms)]
    lengths, counts = frame["text"].str.len(), model.state.sstats.sum(axis=0)
    prepared = pyLDAvis.prepare(model.get_topics(), mixtures, lengths, words, counts)
    pyLDAvis.save_html(prepared, str(job.folder / "ldavis.html"))


def tomotopy_sweep(job: Job) -> None:
    import tomotopy

    from peers import text

    documents = tomotopy.utils.Corpus()
    for line in filter(None, text.tokenised(text.read(job.corpus)["text"].tolist(), job.language)):
        documents.add_doc(line.split())
    for k in SWEEP:
        model = tomotopy.LDAModel(k=k, min_df=5, corpus=documents)
        model.train(_GIBBS_SWEEPS)
        print(model.perplexity, tomotopy.coherence.Coherence(model).get_score())


def gensim_spaces(job: Job) -> None:
    from peers import gensim_spaces

    (job.folder / "recipe").mkdir(exist_ok=True)
    gensim_spaces.train(job.corpus, job.folder / "recipe", job.k)


def prepare_vectors(job: Job) -> None:
    from sparktopic import export

    export(job.spaces, "keyedvectors").save(str(job.folder / "vectors"), sep_limit=0)


def _vectors(job: Job) -> Any:
    from gensim.models import KeyedVectors

    return KeyedVectors.load(str(job.folder / "vectors"), mmap="r")


def gensim_similarity(job: Job) -> None:
    print(_vectors(job).similarity(*job.words))


def gensim_neighbours(job: Job) -> None:
    print(_vectors(job).most_similar(job.words[0]))


def _polarities(texts: Sequence[str]) -> list[float]:
    return [_shared.polarity_scores(each)["compound"] for each in texts]


def vader(job: Job) -> None:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    from peers import text

    global _shared
    _shared, frame = SentimentIntensityAnalyzer(), text.read(job.corpus)
    scores = text.on_all_cores(_polarities, frame["text"].tolist())
    frame.assign(valence=scores).to_parquet(job.folder / "vader.parquet")


def nltk_fit(job: Job) -> None:
    from nltk.lm import WittenBellInterpolated
    from nltk.lm.preprocessing import padded_everygram_pipeline

    from peers import text

    documents = [re.findall(r"\w+", each.lower()) for each in text.read(job.corpus)["text"]]
    model = WittenBellInterpolated(2)
    model.fit(*padded_everygram_pipeline(2, documents))
    (job.folder / "nltk").write_bytes(pickle.dumps(model))


def _perplexities(texts: Sequence[str]) -> list[float]:
    from nltk.lm.preprocessing import pad_both_ends
    from nltk.util import bigrams

    padded = (pad_both_ends(re.findall(r"\w+", each.lower()), 2) for each in texts)
    return [_shared.perplexity(bigrams(words)) for words in padded]


def nltk_score(job: Job) -> None:
    from peers import text

    global _shared
    _shared, frame = pickle.loads((job.folder / "nltk").read_bytes()), text.read(job.corpus)
    scores = text.on_all_cores(_perplexities, frame["text"].tolist())
    frame.assign(perplexity=scores).to_parquet(job.folder / "nltk.parquet")


def _bm25s_tokens(texts: Any, language: str) -> Any:
    import bm25s
    import Stemmer

    return bm25s.tokenize(texts, stopwords=language, stemmer=Stemmer.Stemmer(language))


def bm25s_index(job: Job) -> None:
    import bm25s

    from peers import text

    texts = text.read(job.corpus)["text"].tolist()
    index = bm25s.BM25()
    index.index(_bm25s_tokens(texts, job.language))
    index.save(job.folder / "bm25s", corpus=[each[:200] for each in texts])


def bm25s_search(job: Job) -> None:
    import bm25s

    index = bm25s.BM25.load(job.folder / "bm25s", mmap=True, load_corpus=True)
    print(index.retrieve(_bm25s_tokens(job.query, job.language), k=10))


def prepare_mllib(job: Job) -> None:
    from peers import mllib

    mllib.save_pipeline(job.lda, job.language, job.folder / "mllib")


def mllib_transform(job: Job) -> None:
    from peers import mllib

    mllib.transform(job.folder / "mllib", job.corpus, job.folder / "mllib.parquet")


if __name__ == "__main__":
    globals()[sys.argv[1]](Job.from_json(sys.argv[2]))
