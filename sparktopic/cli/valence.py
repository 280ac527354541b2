"""The commands `valence` and `evaluate valence`."""

import math
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sparktopic import progress
from sparktopic.cli.display import Result, table
from sparktopic.cli.options import OptionalCorpus, OptionalOutTable, Overwrite, SparkOptions
from sparktopic.cli.space_options import SpacesPath, TopicCount, load
from sparktopic.cli.transforming import Prefix, prefixed, write_transformed
from sparktopic.errors import InputError

if TYPE_CHECKING:
    from sparktopic.embeddings.valence.scorer import ValenceScorer

_valence = partial(typer.Option, rich_help_panel="Valence", show_default=False)
_option = partial(typer.Option, show_default=False)
_WORDS_SHOWN = 5


@dataclass(frozen=True)
class ValenceOptions:
    spaces: SpacesPath
    lexicon: Annotated[
        str | None, _valence(metavar="FILE", help="Words and their scores. Default: VADER's.")
    ] = None
    scale: Annotated[
        str | None,
        _valence(metavar="WORST,BEST", help="The lexicon's scale. Default: from its scores."),
    ] = None
    topics: TopicCount = None
    adapt: Annotated[
        bool | None, _valence(help="Take words in their sentence's topics. Default: yes.")
    ] = None
    negation: Annotated[
        bool | None, _valence(help="Turn round the words after a negation. Default: yes.")
    ] = None
    negations: Annotated[
        str, _valence(help="More words that negate: a file, or words with commas between.")
    ] = ""
    emphasis: Annotated[
        bool | None, _valence(help="Heed very, slightly, but and the like. Default: yes.")
    ] = None
    paper: Annotated[
        bool, _valence("--paper", help="The paper's method: predict every word from seed words.")
    ] = False

    def scorer(
        self, encoding: str | None, only_for: list[str] | None, fusion: str | None = None
    ) -> "ValenceScorer":
        from sparktopic.embeddings.valence.lexicon import Lexicon
        from sparktopic.embeddings.valence.scorer import ValenceScorer
        from sparktopic.readers.word_lists import read_words

        spaces = load(self.spaces)
        progress.report("Rating words")
        scale = self._scale()
        settings = {name: getattr(self, name) for name in ("adapt", "negation", "emphasis")}
        settings["fusion"] = fusion
        return ValenceScorer.fit(
            spaces,
            Lexicon.of(self.lexicon, scale, encoding) if self.lexicon else None,
            scale=scale,
            k=self.topics,
            negations=read_words(self.negations),
            paper=self.paper,
            only_for=only_for,
            **{name: value for name, value in settings.items() if value is not None},
        )

    def _scale(self) -> list[float] | None:
        try:
            return None if self.scale is None else [float(end) for end in self.scale.split(",")]
        except ValueError:
            raise InputError(
                f"--scale is {self.scale!r}. Give the worst and the best score, as in --scale 1,9."
            ) from None


def valence(
    options: ValenceOptions,
    source: OptionalCorpus,
    cluster: SparkOptions,
    out: OptionalOutTable = None,
    text: Annotated[
        list[str] | None, _option(help="A text to score and explain, with no Spark. Repeatable.")
    ] = None,
    word: Annotated[
        list[str] | None, _option(help="A word to score, with no Spark. Repeatable.")
    ] = None,
    context: Annotated[str | None, _option(help="A text whose topics --word is taken in.")] = None,
    fusion: Annotated[
        str | None, _valence(help="damped, linear, weighted or max. Default: damped.")
    ] = None,
    explain: Annotated[
        int, _valence(min=0, help="Add valenceWords, the words that drove each score: how many.")
    ] = 0,
    prefix: Prefix = "",
    overwrite: Overwrite = False,
) -> Result:
    """Score how pleasant each document is, from -1 to 1; or a few texts or words."""
    if sum(map(bool, (source.corpus, text, word))) != 1 or bool(source.corpus) != bool(out):
        raise InputError(
            "It is not clear what to score. Give either a CORPUS and --out TABLE, "
            'or --text "A sentence.", or --word WORD.'
        )
    if context is not None and not word:
        raise InputError("--context is for --word; a text is its own context. Leave it out.")
    scorer = cache(partial(options.scorer, source.encoding, text or word or None, fusion))
    if not out:
        return _texts(scorer(), text, explain) if text else _words(scorer(), word or [], context)

    from sparktopic.embeddings.valence.transformer import Valence

    def stage() -> Any:
        return prefixed(Valence(scorer(), explain=explain), prefix, ["valence", "valenceWords"])

    written = write_transformed(stage, options.spaces, source, cluster, out, overwrite)
    data = written.data | {"lexicon": scorer().table.summary}
    return Result(data, [_about_lexicon(scorer()), *written.parts])


def evaluate(
    options: ValenceOptions,
    sentences: Annotated[
        str,
        typer.Argument(metavar="SENTENCES", help="SemEval's XML, a table, or a sentence per line."),
    ],
    gold: Annotated[
        str | None,
        _option(metavar="FILE", help="Ids and scores. Default: the table's column of scores."),
    ] = None,
    encoding: Annotated[str | None, _option(help="Of the files. Default: utf-8.")] = None,
) -> Result:
    """Correlate valence with people's ratings of sentences, for each fusion. Needs no Spark."""
    from sparktopic.embeddings.valence import evaluation
    from sparktopic.readers.ratings import read_rated_sentences

    rated = read_rated_sentences(sentences, gold, encoding)
    scorer = options.scorer(encoding, rated["text"].tolist())
    scores = evaluation.evaluate(scorer, rated)
    rows = [(name, *map(_shown, found.values())) for name, found in scores["fusions"].items()]
    covered = (
        f"{scores['sentences']:,} sentences, of which {scores['coverage']:.1%} have a known word; "
        "any other counts as neutral."
    )
    return Result(
        scores | {"lexicon": scorer.table.summary},
        [table(["fusion", "spearman", "pearson"], rows), covered, _about_lexicon(scorer)],
    )


def _texts(scorer: "ValenceScorer", texts: list[str], top: int) -> Result:
    from sparktopic.text.encoder import as_column

    found = scorer.assign(as_column(texts), top or _WORDS_SHOWN).to_pylist()
    scored = [{"text": text} | each for text, each in zip(texts, found, strict=True)]
    rows = [
        (
            _shown(each["valence"]),
            each["text"],
            ", ".join("{word} {contribution:+.2f}".format(**part) for part in each["valenceWords"]),
        )
        for each in scored
    ]
    return Result({"texts": scored}, [table(["valence", "text", "driven by"], rows)])


def _words(scorer: "ValenceScorer", words: list[str], context: str | None) -> Result:
    values = [None if math.isnan(x) else x for x in scorer.words(words, context).tolist()]
    scored: list[dict[str, Any]] = [
        {"word": word, "valence": value} for word, value in zip(words, values, strict=True)
    ]
    rows = zip(words, map(_shown, values), strict=True)
    return Result({"words": scored}, [table(["word", "valence"], rows)])


def _shown(value: float | None) -> str:
    return "unknown" if value is None else f"{value:+.3f}"


def _about_lexicon(scorer: "ValenceScorer") -> str:
    return (
        "The lexicon has {rated:,} entries, on a scale from {scale[0]:g} to {scale[1]:g}; "
        "{rated_in_spaces:,} of them are in the spaces."
    ).format(**scorer.table.summary)
