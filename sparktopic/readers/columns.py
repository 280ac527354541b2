"""A corpus's columns on Spark."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from sparktopic.readers.roles import INPUT_NAME, Roles
from sparktopic.readers.schema import RECORD_ID


def column(name: str) -> Column:
    """The column of exactly this name, which may hold dots or backticks."""
    return F.col("`" + name.replace("`", "``") + "`")


def input_types(table: DataFrame) -> dict[str, str]:
    """The columns that came from the source, as `Roles` takes them."""
    return {f.name: f.dataType.simpleString() for f in table.schema if f.name != RECORD_ID}


def role_columns(roles: Roles) -> dict[str, Column]:
    """The values of `id` and `text`."""
    texts = list(map(column, roles.texts))
    if len(texts) > 1:
        texts = [F.concat_ws("\n\n", *(F.when(text != "", text) for text in texts))]
    return {"id": column(roles.id), "text": texts[0]}


def laid_out(table: DataFrame, roles: Roles) -> DataFrame:
    """The columns of `Roles.layout`, marked so that `restored` can undo this."""
    fields, made = {field.name: field for field in table.schema}, role_columns(roles)
    selected = []
    for name, sources, own in roles.layout():
        if [own] == sources:
            selected.append(_renamed(fields[own], name))
        else:
            selected.append(made[name].alias(name, metadata={} if own else {INPUT_NAME: ""}))
    return table.select(*selected)


def restored(frame: DataFrame) -> DataFrame:
    """`restore_columns`, on Spark."""
    names = [(field, field.metadata.get(INPUT_NAME, field.name)) for field in frame.schema]
    return frame.select(*(_renamed(field, name, mark=False) for field, name in names if name))


def _renamed(field: StructField, name: str, mark: bool = True) -> Column:
    """The column under `name`, with no earlier mark. `mark`: record the name that it had."""
    values, metadata = column(field.name), dict(field.metadata)
    if metadata.pop(INPUT_NAME, None) is not None:
        # Spark 3.5 takes empty metadata to mean "inherit", and a cast has none to pass on.
        values = values.cast(field.dataType)
    if mark and name != field.name:
        metadata[INPUT_NAME] = field.name
    return values.alias(name, metadata=metadata)
