"""Lists of words, such as a user's own stop words."""

import re
import warnings
from pathlib import Path

from sparktopic.errors import InputError, InputWarning
from sparktopic.readers.decoding import decode_lines
from sparktopic.readers.records import MalformedError

_FILE_NAME = re.compile(r"[/\\]|\.(txt|csv|tsv|lst|list)$", re.IGNORECASE)
# Comments start with # or, in Snowball's lists, with |.
_COMMENT = re.compile(r"(^|\s)(#[ \t]|#$|\|).*|^#.*|^```.*", re.MULTILINE)


def read_words(source: str) -> list[str]:
    """The words in the UTF-8 file `source` or, if that is no file's name, in `source` itself."""
    text = source
    if _FILE_NAME.search(source) or ("," not in source and Path(source).is_file()):
        try:
            with Path(source).expanduser().open("rb") as file:
                lines = [line.rstrip("\r\n") for line in decode_lines(file, "utf-8")]
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
        except MalformedError:
            raise InputError(f"{source} is not UTF-8 text. Save it as UTF-8.") from None
        text = _COMMENT.sub("", "\n".join(lines))
        if not text.strip():
            warnings.warn(f"{source} holds no words.", InputWarning, stacklevel=2)
    return re.findall(r'[^\s,;"]+', text)
