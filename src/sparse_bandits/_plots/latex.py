"""This module sets tables that LaTeX compiles with no package, whatever their labels."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from textwrap import fill

from sparse_bandits._common.formulas import FORMULA, STAND_INS, around, is_mathtext

HEADING_WIDTH, LONGEST_WORD = 10, 30
SMALL_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
CAPITAL_GREEK = (
    "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
)
OTHER_LETTERS = "ss ae AE oe OE o O l L"
# This maps each character to its name in LaTeX's mathematics.
SYMBOLS = {
    chr(first + place): name
    for first, names in ((0x3B1, SMALL_GREEK), (0x391, CAPITAL_GREEK))
    for place, name in enumerate(names.split())
    if name != "-"
} | {
    "\N{GREEK LUNATE EPSILON SYMBOL}": "epsilon",
    "\N{GREEK PHI SYMBOL}": "phi",
    "\N{GREEK THETA SYMBOL}": "vartheta",
    "\N{SCRIPT SMALL L}": "ell",
    "±": "pm",
    "×": "times",
    "·": "cdot",
    "≤": "leq",
    "≥": "geq",
    "≠": "neq",
    "≈": "approx",
    "∞": "infty",
    "√": "surd",
    "→": "to",
    "★": "star",
    "†": "dagger",
}
ESCAPES = (
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {key: rf"$\{name}$" if len(name) > 1 else name for key, name in SYMBOLS.items()}
    | {key: rf"\{name}{{}}" for key, name in zip("ßæÆœŒøØłŁ", OTHER_LETTERS.split(), strict=True)}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # Either would be read as an argument of the line break before it.
        "[": "{[}",
        "*": "{*}",
        "−": "$-$",
        "–": "--",
        "—": "---",
        "\N{LEFT SINGLE QUOTATION MARK}": "`",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
        "“": "``",
        "”": "''",
        "\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}",
    }
)
# These are the accents of LaTeX's default encoding, by their combining characters.
COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
ACCENTS = dict(zip(COMBINING, "`'^~=u.\"rHvc", strict=True))

# Mathtext takes more than LaTeX does, so only formulas made of these are set as mathematics.
_LETTER = "|".join(name for name in (*SYMBOLS.values(), "ast", "prime", "le", "ge") if name[1:])
_SYMBOL = rf"\\(?:{_LETTER})(?![A-Za-z])"
_TAKES_ONE = r"[\^_]|\\(?:hat|bar|tilde|sqrt|mathrm|mathbf|mathcal|mathit|mathsf)(?![A-Za-z])"
PLAIN_FORMULA = re.compile(
    rf"\$(?:[-+=<>()\[\]{{}}/|*!.,:; A-Za-z0-9]|{_SYMBOL}|\\,|\\frac(?={{)"
    r"|\\(?:log|ln|exp|min|max|sum|in|sim)(?![A-Za-z])"
    rf"|(?:{_TAKES_ONE})(?= *(?:[{{*+A-Za-z0-9]|{_SYMBOL})))+\$"
)


def text(label: str) -> str:
    return around(FORMULA, " ".join(label.split()), _escaped, _is_plain)


def stacked(heading: str) -> str:
    def in_lines(words: str) -> str:
        short = re.sub(rf"\S{{{LONGEST_WORD}}}(?=\S)", r"\g<0> ", words)
        lines = fill(short, HEADING_WIDTH, break_long_words=False).split("\n")
        return r"\\".join(map(_escaped, lines))

    return rf"\shortstack{{{around(FORMULA, ' '.join(heading.split()), in_lines, _is_plain)}}}"


def tabular(header: Sequence[str], rows: Iterable[Iterable[str]], text_columns: int) -> str:
    """Lay out cells that are LaTeX already."""
    columns = ("l" * text_columns).ljust(len(header), "r")[: len(header)]
    first, *rest = (" & ".join(row) + r" \\" for row in (header, *rows))
    begin, rule = rf"\begin{{tabular}}{{{columns}}}", r"\hline"
    return "\n".join([begin, rule, first, rule, *rest, rule, r"\end{tabular}"])


def _is_plain(formula: str) -> bool:
    return bool(PLAIN_FORMULA.fullmatch(formula)) and is_mathtext(formula)


def _escaped(words: str) -> str:
    parts = []
    for known, run in groupby(unicodedata.normalize("NFC", words), lambda c: bool(_spelt(c))):
        characters = "".join(run)
        parts.append("".join(map(_spelt, characters)) if known else _foreign(characters))
    return "".join(parts)


def _spelt(character: str) -> str:
    """Return the character in LaTeX, or nothing if LaTeX's own fonts lack it."""
    if character in ESCAPES:
        return ESCAPES[character]
    if " " <= character <= "~" or ord(character) >= STAND_INS:
        return character
    plain = unicodedata.normalize("NFKD", character)
    base, marks = plain[0], plain[1:]
    if marks in ACCENTS and base.isascii() and base.isalpha():
        return rf"\{ACCENTS[marks]}{{{base}}}"
    if marks and all(map(unicodedata.combining, marks)) and base.isalpha():
        return _spelt(base)
    if plain == character or not all(parts := [_spelt(part) for part in plain]):
        return ""
    kind = unicodedata.decomposition(character).split()[0]
    shift = {"<super>": "super", "<sub>": "sub"}.get(kind)
    return rf"\text{shift}script{{{''.join(parts)}}}" if shift else "".join(parts)


def _foreign(characters: str) -> str:
    """Set the characters in the document's font, or as code points under pdfTeX."""
    codes = "{[}" + " ".join(f"U+{ord(character):04X}" for character in characters) + "]"
    if not characters.isprintable():
        return codes
    return rf"\ifdefined\Umathchar{{}}{characters}\else{codes}\fi{{}}"
