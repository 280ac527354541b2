"""The column names that usually mean the text and the id, in lower case."""

TEXT_NAMES = frozenset(
    {
        "abstract",
        "article",
        "body",
        "comment",
        "content",
        "contents",
        "document",
        "full_text",
        "message",
        "review",
        "sentence",
        "text",
        "tokens",
        "tweet",
    }
)
#: In order of preference.
ID_NAMES = ("id", "_id")
