"""What labs call their columns. Letter case never matters."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from stabcore.readers.options import Options

NameTest = Callable[[str], object]

_GAP = "[ _.-]?"
_NUMBER = f"{_GAP}(ids?|no\\.?|nr\\.?|num|number|names?|code|#)"
_CLASS = f"(class(es)?|labels?|class{_GAP}label)(__\\d+)?"
_OUTCOME = f"{_CLASS}|group|condition|diagnosis|outcome|phenotype|response|status|target|y"
_SAMPLE = f"id|samples?({_NUMBER})?|(specimen|barcode)({_NUMBER})?"
_DESIGN = (
    f"(subject|patient|donor|participant|animal|mouse|batch|plate|replicate)({_NUMBER})?"
    f"|(run|injection){_GAP}order"
)
_INDEX = r"|unnamed: \d+|\.\.\.1|__index_level_0__|index|idx|row|#"


def _named(pattern: str) -> NameTest:
    return re.compile(pattern, re.IGNORECASE).fullmatch


is_class = _named(_CLASS)
is_outcome = _named(_OUTCOME)
is_sample_id = _named(_SAMPLE)
is_design = _named(_DESIGN)
is_index = _named(_INDEX)
# Only in the first column: elsewhere `NO` may be nitric oxide.
may_head_ids = _named(
    f"{_INDEX}|{_SAMPLE}|{_DESIGN}|x|(.*[ _.-]|case|row|record)?{_NUMBER}|.*(?-i:[a-z]I[dD])"
)
heads_features = _named(
    r"(gene|probe(_?set)?|transcript|protein|peptide|metabolite|compound|lipid|feature|otu|asv"
    f"|taxon|cpg|mirna|symbol|ensembl|entrez)s?({_GAP}symbol|{_NUMBER})?|id_ref"
)
describes_features = _named(
    f"((gene|transcript|effective|feature){_GAP})?"
    f"(length|width|chr(om(osome)?)?|start|end|strand|biotype|symbol|description|taxonomy)"
    f"|gene{_GAP}(type|id|name)|entrez({_GAP}gene)?({_GAP}id)?|pos(ition)?|m/?z|rt"
    f"|retention{_GAP}time"
)
# What HTSeq, STAR and spreadsheets add to a table of counts.
is_tally = _named(
    r"__(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)"
    r"|n_(unmapped|multimapping|nofeature|ambiguous)|(grand )?total|sum"
)


def role_test(options: Options) -> NameTest:
    """Whether a column of this name may describe the samples, so that its spelling matters."""
    chosen = [re.escape(name) for name in chosen_names(options)]
    return _named("|".join([_OUTCOME, _SAMPLE, _DESIGN, _INDEX, *chosen]))


def chosen_names(options: Options) -> list[str]:
    return [name.strip() for name in (options.label, options.subject, options.batch) if name]


def folded(names: Iterable[str]) -> set[str]:
    return {name.strip().casefold() for name in names}


def made_unique(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Number the repeats of a name `__2`, `__3`, …, and say which names were repeated."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names), []
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}__{seen[name]}" in taken:
                seen[name] += 1
            name = f"{name}__{seen[name]}"
        unique.append(name)
    return unique, [name for name, count in seen.items() if count > 1]
