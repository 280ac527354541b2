"""The commands `edit` and `update`."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import typer

from sparktopic.cli.display import Result
from sparktopic.cli.options import (
    CorpusOptions,
    LocalLimit,
    Overwrite,
    SparkOptions,
    start_spark_for,
)
from sparktopic.cli.topics import ModelPath, OutModel, load_for_text, saved, topic_table
from sparktopic.errors import InputError

_update = partial(typer.Option, rich_help_panel="Update", show_default=False)


def edit(
    path: ModelPath,
    out: OutModel,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="ID=NAME", help="Name a topic. Repeatable.")
    ] = None,
    merge: Annotated[
        list[str] | None, typer.Option(metavar="ID,ID", help="Join these topics. Repeatable.")
    ] = None,
    overwrite: Overwrite = False,
) -> Result:
    """Rename and merge topics. Ids are those of MODEL. A local model needs no Java."""
    from sparktopic import storage
    from sparktopic.topics import editing
    from sparktopic.topics.model import TopicModel

    if not (rename or merge):
        raise InputError("There is nothing to change. Give --rename 3=Oil, --merge 1,4 or both.")
    start_spark_for(path)
    start_spark_for(out)
    model = TopicModel.load(path)
    groups = [entry.split(",") for entry in merge or ()]
    ids = editing.ids_after_merging(model.fitted, groups).tolist()
    names: dict[int | str, str] = {}
    for entry in (part for each in rename or () for part in re.split(r",(?=\s*\d+\s*=)", each)):
        topic, equals, name = entry.partition("=")
        if not equals:
            raise InputError(f"--rename {entry!r} names no topic. Write it as ID=NAME.")
        names[ids[editing.id_of(model.fitted, topic)]] = name
    model = model.merge(groups).rename(names)
    model.save(out, overwrite, storage.text_columns(path))

    described = model.fitted.describe()
    moves = ", ".join(f"{old} is now {new}" for old, new in enumerate(ids) if old != new)
    parts: list[Any] = [topic_table(described), *([f"Topic {moves}."] if moves else [])]
    data = {"topics": described, "ids": ids, "out": out}
    return Result(data, [*parts, f"Saved the model in {out}."])


@dataclass(frozen=True)
class UpdateOptions:
    add_topics: Annotated[
        int | None, _update(help="New topics, for subjects that the model lacks. Default: 0.")
    ] = None
    memory: Annotated[
        float | None, _update(help="What an earlier document counts, up to 1. Default: 1.")
    ] = None
    min_df: Annotated[
        float | None, _update(help="Fewest new documents with a new word. Default: 2 or 5.")
    ] = None
    max_new_words: Annotated[int | None, _update(help="Default: 10,000.")] = None
    max_iter: Annotated[int | None, _update(help="Most passes. Default: 100.")] = None
    local_limit: LocalLimit = None


def update(
    path: ModelPath,
    source: CorpusOptions,
    out: OutModel,
    options: UpdateOptions,
    cluster: SparkOptions,
    overwrite: Overwrite = False,
) -> Result:
    """Continue from a model on new documents. Topics keep their ids, and new words join."""
    from sparktopic import storage

    documents = source.load(cluster, out, model=path, local_limit=options.local_limit)
    model = load_for_text(path)
    storage.check_writable(out, overwrite)
    given = {
        "addTopics": options.add_topics,
        "memory": options.memory,
        "minDF": options.min_df,
        "maxNewWords": options.max_new_words,
        "maxIter": options.max_iter,
        "localLimit": options.local_limit,
        "partitions": cluster.partitions,
        "seed": cluster.seed,
    }
    params = {name: value for name, value in given.items() if value is not None}
    updated = model.update(documents, **params)
    result = saved(updated, out, overwrite, source.text_column or storage.text_columns(path))
    new_words = updated.vocabulary[model.vocabSize() :]
    listed = f" ({', '.join(new_words[:10])})" if new_words else ""
    return Result(
        result.data | {"new_words": len(new_words)},
        [*result.parts, f"New words: {len(new_words):,}{listed}."],
    )
