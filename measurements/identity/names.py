"""Whether two names are plainly different.

Twins share a surname, a birth date and often all but one letter of a given name. So a given name is allowed fewer
slips than a surname, and in doubt the names differ: that costs a person one look.
"""

import re
from functools import lru_cache
from itertools import pairwise, permutations

from measurements.identity.text import words

TITLES = {"mr", "mrs", "ms", "miss", "master", "mstr", "dr"}
SPELLINGS = {"ph": "f", "ae": "a", "oe": "o", "ue": "u", "c": "k", "w": "v"}
# Not at the start of a word: Sara and Zara, Jasmine and Yasmine.
LATER_SPELLINGS = str.maketrans({"z": "s", "y": "i", "j": "i", "h": None})
# The fewest letters that a word must have, for one letter's difference to be a slip and not another name.
LEAST_FOR_A_SURNAME = 5
LEAST_FOR_A_MISSING_LETTER = 5
LEAST_FOR_A_WRONG_LETTER = 6
LEAST_FOR_A_LAST_LETTER = 8


def name_words(name: str) -> list[str]:
    """Given names first, where a comma shows which they are."""
    surname, _, given = name.rpartition(",")
    return [word for word in words(f"{given} {surname}") if word not in TITLES]


@lru_cache(maxsize=4096)
def _sound(word: str) -> str:
    """The same for Sophia and Sofia, Müller and Mueller, Sarah and Sara, Phillip and Philip."""
    if not word.isalpha():
        return word
    for spelling, sound in SPELLINGS.items():
        word = word.replace(spelling, sound)
    word = word[0] + word[1:].translate(LATER_SPELLINGS)
    return re.sub(r"(.)\1+", r"\1", word)


def _is_slip(one: str, other: str, is_surname: bool) -> bool:
    """Whether one letter is missing, wrong, or swapped with the next, in a place where that makes no other name."""
    short, long = sorted((one, other), key=len)
    at = next((index for index, letter in enumerate(short) if letter != long[index]), len(short))
    is_swapped = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    is_missing = short[at:] == long[at + 1 :]
    is_wrong = len(short) == len(long) and short[at + 1 :] == long[at + 1 :]
    if not (is_swapped or is_missing or is_wrong):
        return False
    if is_surname and len(long) >= LEAST_FOR_A_SURNAME:
        return True
    if at == 0:  # Jayden and Kayden, Adeline and Madeline
        return False
    if at == len(long) - 1:  # Paul and Paula
        return len(long) >= LEAST_FOR_A_LAST_LETTER
    return is_swapped or len(long) >= (LEAST_FOR_A_MISSING_LETTER if is_missing else LEAST_FOR_A_WRONG_LETTER)


def _is_initial(word: str) -> bool:
    """In a script with no capitals, one character may be a whole name."""
    return len(word) == 1 and word.islower()


def _is_same_word(one: str, other: str, is_surname: bool) -> bool:
    if not (one.isalpha() and other.isalpha()):
        return one == other
    if _is_initial(one) or _is_initial(other):
        return one[0] == other[0]
    return _sound(one) == _sound(other) or _is_slip(one, other, is_surname)


def _joined_like(name: list[str], other: list[str]) -> list[str]:
    """Mary Jane becomes Maryjane, and van der Berg Vanderberg, if the other name has it as one word."""
    for start in range(len(name)):
        for end in range(len(name), start + 1, -1):
            parts = name[start:end]
            for joined in ("".join(parts), "".join(reversed(parts))):
                if joined in other:
                    return [*name[:start], joined, *_joined_like(name[end:], other)]
    return name


def _shared_words(one: str, other: str) -> int | None:
    """How many words the names share, or None if each has a word that the other lacks."""
    first, second = name_words(one), name_words(other)
    fewer, more = sorted((_joined_like(first, second), _joined_like(second, first)), key=len)
    if sorted(fewer) == sorted(more):
        return max(len(first), len(second))
    unpaired = list(more)
    # Whole words choose first, so that an initial does not take another word's partner.
    for word in sorted(fewer, key=len, reverse=True):
        partners = [
            partner
            for partner in unpaired
            if _is_same_word(word, partner, is_surname=(word, partner) == (fewer[-1], more[-1]))
        ]
        if not partners:
            return None
        unpaired.remove(word if word in partners else partners[0])
    return len(fewer)


def names_differ(one: str, other: str) -> bool:
    """Case, accents, word order, a middle name, initials and a typo make no difference. Nor does a missing name."""
    return _shared_words(one, other) is None


def names_agree(one: str, other: str) -> bool:
    """More than not differing: a surname alone, or initials alone, could be anybody's."""
    first, second = name_words(one), name_words(other)
    if all(map(_is_initial, first)) or all(map(_is_initial, second)):
        return False
    return first == second or (_shared_words(one, other) or 0) >= 2


def name_keys(name: str) -> set[str]:
    """Names that agree have a key in common, unless each of their words has a slip. For looking up among many."""
    parts = name_words(name)
    sounds = [_sound(word) for word in parts]
    keys = {"".join(parts), *("".join(pair) for pair in pairwise(reversed(parts)))}
    for sound, other in permutations(sounds, 2):
        keys.add(f"{sound} {other[0] if other.isalpha() else other}")
    return keys
