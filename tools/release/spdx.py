"""Reads licence expressions such as `(MIT OR Apache-2.0) AND Unicode-3.0`."""

import re

PERMISSIVE = {
    "0BSD",
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
}


def permissive_choices(expression: str) -> list[list[str]]:
    """Each way to comply through permissive licences alone. Empty if malformed.

    >>> permissive_choices("GPL-3.0-only OR MIT")
    [['MIT']]
    >>> permissive_choices("(MIT/Zlib) AND ISC")
    [['MIT', 'ISC'], ['Zlib', 'ISC']]
    >>> permissive_choices("MIT OR Zlib AND MPL-2.0")
    [['MIT']]
    >>> refused = ["(MIT OR Zlib) AND MPL-2.0", "MIT WITH x", "", "(MIT", "MIT GPL"]
    >>> [permissive_choices(expression) for expression in refused]
    [[], [], [], [], []]
    """
    # Older crates write `/` for OR.
    words = re.findall(
        r"[()]|[^\s()]+(?: WITH [^\s()]+)?", expression.replace("/", " OR ")
    )

    def takes(word: str) -> bool:
        return words[:1] == [word] and bool(words.pop(0))

    def either() -> list[list[str]]:
        choices = both()
        return choices + either() if takes("OR") else choices

    def both() -> list[list[str]]:
        left = one()
        right = both() if takes("AND") else [[]]
        return [first + second for first in left for second in right]

    def one() -> list[list[str]]:
        if takes("("):
            choices = either()
            return choices if takes(")") else []
        name = words.pop(0) if words else ""
        return [[name]] if name in PERMISSIVE else []

    choices = either()
    return [] if words else choices
