"""Match a file's sample ids to a sheet's, which another program may have spelled differently."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

# Longer lists are of features or cells, and are matched exactly.
MOST_LOOSE_IDS, MOST_WORDS = 20_000, 30
_EXTENSION = re.compile(
    r"([._](sorted|aligned\..*))?\.(bam|sam|cram|raw|d|dia|wiff2?|mzx?ml|cdf|cel|f(ast)?q)(\.gz)?$"
)
_WORD = re.compile(r"[^\W_]+|[+]")


Words = tuple[str, ...]


def spellings(ids: Sequence[str], known: set[str]) -> list[str]:
    """Each id as the sheet has it, or "". A loose match counts only where it is the only one."""
    ours, theirs = set(ids) - known - {""}, known.difference(ids)
    loose: dict[str, str] = {}
    if ours and theirs and len(ours) + len(theirs) <= MOST_LOOSE_IDS:
        our_words, their_words = _by_words(ours), _by_words(theirs)
        pairs = {words: words for words in our_words if words in their_words}
        # A program that adds to the ids adds to all of them.
        if not pairs and theirs == known:
            pairs = _containing(our_words, their_words) or {
                short: long for long, short in _containing(their_words, our_words).items()
            }
        loose = {our_words[our]: their_words[their] for our, their in pairs.items()}
    return [each if each in known else loose.get(each, "") for each in ids]


def _by_words(ids: Collection[str]) -> dict[Words, str]:
    words = {each: _words(each) for each in ids}
    count = Counter(words.values())
    return {key: each for each, key in words.items() if key and count[key] == 1}


def _words(sample: str) -> Words:
    """Without a path, an extension, letter case, punctuation, leading zeros or R's X."""
    name = sample[-300:].casefold()
    if extension := _EXTENSION.search(name):
        name = re.split(r"[/\\]", name[: extension.start()])[-1]
    return tuple(_WORD.findall(re.sub(r"^x0*(?=\d)|(?<!\d)(?<!\d\.)0+(?=\d)", "", name)))


def _containing(longer: Collection[Words], shorter: Collection[Words]) -> dict[Words, Words]:
    """Ids with a prefix or a suffix. A bare number is in too many, and `S1_2` is not `S1`."""
    found = {}
    for words in longer:
        size = min(len(words), MOST_WORDS)
        parts = [
            part
            for start in range(size)
            for end in range(start + 1, size + 1)
            if (part := words[start:end]) in shorter
            and not "".join(part).isdigit()
            and not "".join(words[end : end + 1])[:1].isdigit()
        ]
        longest = max(parts, key=len, default=())
        if parts and all(set(part) <= set(longest) for part in parts):
            found[words] = longest
    count = Counter(found.values())
    # With `P1_tumour` and `P1_normal`, the sheet is about patients, and a lone `P2_tumour` too.
    return found if len(count) == len(found) > 1 else {}
