"""Names and record numbers, without what varies from one keyboard or system to the next."""

import re
import unicodedata

# Unicode does not take these apart into a letter and its accent.
PLAIN_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ŧ": "t", "\u0131": "i", "þ": "th", "æ": "ae", "œ": "oe"}
)
ACCENTS_AND_APOSTROPHES = re.compile(r"['`\u2019\u02bc\u0300-\u036f]")


def words(text: str) -> list[str]:
    """Without case, accents or apostrophes: "Łucja O'Brien" gives lucja and obrien."""
    plain = unicodedata.normalize("NFKD", text).casefold().translate(PLAIN_LETTERS)
    plain = unicodedata.normalize("NFC", ACCENTS_AND_APOSTROPHES.sub("", plain))
    # Letters, digits and marks: in many scripts the marks are the vowels, which a regular expression's \w leaves out.
    return "".join(sign if unicodedata.category(sign)[0] in "LNM" else " " for sign in plain).split()


def number_key(number: str) -> str:
    """The same for "SC-1001" and "sc 1001", for "0005001" and "5001", and for a spreadsheet's "3042.0" and "3042"."""
    whole = re.sub(r"^(\d+)[.,]0+$", r"\1", number.strip())
    return re.sub(r"(?<!\d)0+(?=\d)", "", "".join(words(whole)))


def exact_number_term(number: str) -> str:
    """Stands in a search text for this number, and for no longer one."""
    return f"#{number_key(number)}#"


def search_text(name: str, numbers: list[str]) -> str:
    """What a patient is found by. It starts with the name, so that it also sorts a list."""
    terms = words(name)
    for number in numbers:
        terms += ["".join(words(number)), exact_number_term(number)]
    return " ".join(terms)
