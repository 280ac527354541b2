"""A Spark Connect client with no JVM, which prints what `test_spark_connect` asserts on."""

import json
import sys
from functools import partial

import numpy as np
import pandas as pd
from typer.testing import CliRunner

import sparktopic as st
from sparktopic import session
from sparktopic.cli import app


def rows_of(frame):
    """A Spark or pandas DataFrame's rows as JSON values, in the order of their ids."""
    if isinstance(frame, pd.DataFrame):
        rows = frame.to_dict("records")
    else:
        rows = [row.asDict(recursive=True) for row in frame.collect()]
    text = json.dumps(rows, default=lambda value: np.asarray(value).tolist())
    return sorted(json.loads(text), key=lambda row: row["id"])


def refusal(action):
    try:
        action()
    except st.InputError as error:
        return str(error)
    return None


def main(kinds, commands):
    spark = session.start()
    frame = spark.createDataFrame(pd.read_csv("input.csv"))
    stages = {kind: getattr(st, kind).load(kind) for kind in kinds}
    applied = {kind: rows_of(stage.transform(frame)) for kind, stage in stages.items()}

    estimators = ["HTM", "SATM", "LDA", "PLSA", "WordSetMiner", "TopicWord2Vec"]
    actions = {name: getattr(st, name)().fit for name in [*estimators, "LanguageModel"]} | {
        "SearchIndex": st.SearchIndex().fit,
        "build": partial(st.SearchIndex().build, path="index"),
        "frequentSets": st.WordSetMiner().frequentSets,
        "sweep": st.sweep,
        "update": stages["TopicModel"].update,
        "evaluate": stages["TopicModel"].evaluate,
        "evaluate_language": st.evaluate_language,
        "report": partial(st.report, stages["TopicModel"]),
    }
    # Any job that reads this fails, so a refusal has come before the first one.
    unreadable = frame.selectExpr("id", "string(raise_error('a job ran')) AS text")
    refused = {name: refusal(partial(action, unreadable)) for name, action in actions.items()}

    ran = {command: CliRunner().invoke(app, command) for command in commands}
    ended = {
        name: [each.exit_code, f"{each.output} {each.exception}"] for name, each in ran.items()
    }
    print(json.dumps({"applied": applied, "refused": refused, "commands": ended}))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
