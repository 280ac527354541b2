"""Lists of words, such as a user's own stop words."""

import re
from pathlib import Path

from sparktopic.errors import InputError

_FILE_NAME = re.compile(r"[/\\]|\.(txt|csv|tsv|lst|list)$", re.IGNORECASE)
# Comments start with # or, in Snowball's lists, with |.
_COMMENT = re.compile(r"(^|\s)(#\s|#$|\|).*|^#.*", re.MULTILINE)


def read_words(source: str) -> list[str]:
    """The words in the UTF-8 file `source` or, if that is no file's name, in `source` itself."""
    text = source
    if _FILE_NAME.search(source) or ("," not in source and Path(source).is_file()):
        try:
            text = _COMMENT.sub("", Path(source).read_text("utf-8-sig"))
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
        except UnicodeError:
            raise InputError(f"{source} is not UTF-8 text. Save it as UTF-8.") from None
    return re.findall(r'[^\s,;"]+', text)
