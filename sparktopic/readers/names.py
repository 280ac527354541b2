"""The column names that usually mean the text, the id and the title, in lower case."""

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
#: In order of preference.
TITLE_NAMES = ("title", "headline", "subject")
