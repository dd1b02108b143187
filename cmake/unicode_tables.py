"""Writes the tables of src/row/text/unicode.h from this interpreter's own string methods."""

import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

PAGE = 128
SIGMA = "\N{GREEK CAPITAL LETTER SIGMA}"
FINAL_SIGMA = "\N{GREEK SMALL LETTER FINAL SIGMA}"


def flags(char: str) -> str:
    # Python exposes these two properties only through how it lowers a sigma.
    ends_word = (char + SIGMA).lower().endswith(FINAL_SIGMA)
    ignorable = not ends_word and ("A" + char + SIGMA).lower().endswith(FINAL_SIGMA)
    properties = {
        "ALPHA": char.isalpha(),
        "DECIMAL": char.isdecimal(),
        "DIGIT": char.isdigit(),
        "NUMERIC": char.isnumeric(),
        "SPACE": char.isspace(),
        "LOWER": char.islower(),
        "UPPER": char.isupper(),
        "TITLE": char.istitle() and not char.isupper(),
        "CASED": ends_word,
        "CASE_IGNORABLE": ignorable,
    }
    return "|".join(f"CHAR_{name}" for name, holds in properties.items() if holds) or "0"


def mapping(char: str, mapped: str) -> str:
    """The UTF-8 bytes in one word, with their number in its top byte; 0 for no change."""
    encoded = b"" if mapped == char else mapped.encode()
    if len(encoded) > 7:
        raise ValueError(f"a case mapping of U+{ord(char):04X} does not fit a word")
    return f"{int.from_bytes(encoded, 'little') | len(encoded) << 56}ULL"


def record(char: str) -> str:
    if unicodedata.category(char) in ("Cn", "Co", "Cs"):
        return "{{0ULL,0ULL},0,0}"
    folded = next(form for form in (char.casefold(), char.lower(), char) if len(form) == 1)
    cases = f"{mapping(char, char.lower())},{mapping(char, char.upper())}"
    return f"{{{{{cases}}},{ord(folded) - ord(char)},{flags(char)}}}"


def braced(items: Iterable[object]) -> str:
    return "{" + ",\\\n".join(map(str, items)) + "}"


def main(path: Path) -> None:
    records: dict[str, int] = {}
    pages: dict[str, int] = {}
    page_of = []
    for first in range(0, sys.maxunicode + 1, PAGE):
        chars = map(chr, range(first, first + PAGE))
        page = braced(records.setdefault(record(char), len(records)) for char in chars)
        page_of.append(pages.setdefault(page, len(pages)))
    tables = braced([braced(records), braced(page_of), braced(pages)])
    path.write_text(
        "#include <assert.h>\n"
        f"static_assert(UNICODE_RECORDS >= {len(records)} && UNICODE_PAGES >= {len(pages)} &&\n"
        f'              UNICODE_PAGE_SIZE == {PAGE}, "the tables in unicode.h need more room");\n'
        f'#define UNICODE_VERSION "{unicodedata.unidata_version}"\n'
        f"#define UNICODE_DATA {tables}\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
