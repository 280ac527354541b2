"""What a user of bm25s runs to index a Parquet corpus: `bm25s_index.py CORPUS LANGUAGE OUT`."""

import sys

import bm25s
import pandas as pd
import Stemmer

if __name__ == "__main__":
    corpus, language, out = sys.argv[1:]
    texts = pd.read_parquet(corpus, columns=["text"])["text"].tolist()
    stemmer = Stemmer.Stemmer(language)
    tokens = bm25s.tokenize(texts, stopwords=language, stemmer=stemmer, show_progress=False)
    retriever = bm25s.BM25()
    retriever.index(tokens, show_progress=False)
    retriever.save(out)
