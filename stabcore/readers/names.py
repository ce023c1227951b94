"""What labs call their columns. Letter case never matters."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from stabcore.base.vocabulary import Role
from stabcore.readers.options import Options

NameTest = Callable[[str], object]

_GAP = "[ _.-]?"
_NUMBER = f"{_GAP}(ids?|no\\.?|nr\\.?|num|number|names?|(bar{_GAP})?code|identifi(er|cation)|#)"
_CLASS = f"(class(es)?|labels?|class{_GAP}label)(__\\d+)?"
_OUTCOME = f"{_CLASS}|group|condition|diagnosis|outcome|phenotype|response|status|target|y"
_SAMPLE = f"id|samples?({_NUMBER})?|(specimen|barcode)({_NUMBER})?"
_CELL_ORIGIN = f"orig{_GAP}ident"
_SUBJECT = (
    f"(subject|subj|patient|donor|participant|individual|person|volunteer|animal|mouse)({_NUMBER})?"
    f"|host{_GAP}subject{_GAP}id|{_CELL_ORIGIN}"
)
# In capitals, CHIP is a protein.
_BATCH = (
    f"(([a-z]+[ _.-])?batch|plate|sequencer|lane|(?-i:[Cc]hip)|slide|flow{_GAP}cell"
    f"|seq(uencing)?{_GAP}run)({_NUMBER})?|(chip|sentrix){_NUMBER}"
)
_COHORT = f"(study|cohort|cent(re|er)|hospital|data{_GAP}set)({_NUMBER})?|study{_GAP}site"
_UNIT = r"[ _.-]*[(\[]?(in[ _.-])?(y|yrs?|years?|months?|weeks?|days?|kg/m.?2)[)\].]?"
_COVARIATE = (
    f"_?(((patient|donor|subject|host){_GAP})?(age([ _.-]at[ _.-].+)?|sex|gender|bmi)({_UNIT})?"
    f"|body{_GAP}mass{_GAP}index|ethnicity|race|smok(er|ing)({_GAP}status)?)"
)
_BOOKKEEPING = (
    f"replicate({_NUMBER})?|(run|injection){_GAP}order|((seq(uencing)?|read){_GAP})?depth"
    f"|lib(rary)?{_GAP}size|n(count|feature)_[a-z]+|(total|n){_GAP}(counts|reads|umis?|genes)"
    f"|(percent|pct){_GAP}(counts_)?(mt|mito|ribo)"
)
_DESIGN = f"{_SUBJECT}|{_BATCH}|{_BOOKKEEPING}"
_ENDPOINT = "os|pfs|dfs|rfs|dss|pfi|dfi|efs|dmfs"
_OF_SURVIVAL = f"(({_ENDPOINT}|(overall{_GAP})?surv(ival)?|follow{_GAP}up|fu|vital){_GAP})?"
# Alone, Os is osmium and EFS is a gene.
_EVENT = f"{_OF_SURVIVAL}(event|status)|fustat|death|dead|died|(?-i:OS|os)|pfs|dfs|rfs|dss|[pd]fi"
_SURVIVAL = (
    f"{_EVENT}|{_OF_SURVIVAL}(time({_GAP}to{_GAP}(event|death))?|months|days|years)({_UNIT})?"
    f"|(overall{_GAP})?survival({_UNIT})?"
)
_VISIT = f"(study{_GAP})?(visit|time{_GAP}point|period|day|week|month)({_NUMBER})?"
# OmicLearn starts clinical columns with `_`. Spectronaut puts one on both sides of a peptide.
_CLINICAL = (
    f"((tumou?r|clinical|pathologic){_GAP})?(stage|grade)|{_VISIT}|censor(ed)?"
    r"|days_to_\w+|seurat_clusters|_(?!.*_(\.\d)?$)[a-z].*"
)
_INDEX = r"|unnamed: \d+|\.\.\.1|__index_level_0__|index|idx|row|#"


def _named(pattern: str) -> NameTest:
    return re.compile(pattern, re.IGNORECASE).fullmatch


is_class = _named(_CLASS)
is_outcome = _named(_OUTCOME)
is_sample_id = _named(_SAMPLE)
is_design = _named(_DESIGN)
is_index = _named(_INDEX)
is_cell_origin = _named(_CELL_ORIGIN)
is_visit = _named(f"{_VISIT}|time|(days|months|weeks)")
is_event = _named(_EVENT)
is_survival = _named(_SURVIVAL)
is_metadata = _named(f"{_BOOKKEEPING}|{_CLINICAL}|(?!({_OUTCOME})$)({_SURVIVAL})")
_ROLES: dict[Role, NameTest] = {
    "subject": _named(_SUBJECT),
    "batch": _named(_BATCH),
    "cohort": _named(_COHORT),
    "covariate": _named(_COVARIATE),
}
# Only in the first column: elsewhere `NO` may be nitric oxide.
may_head_ids = _named(
    f"{_INDEX}|{_SAMPLE}|{_DESIGN}|x|(.*[ _.-]|case|row|record)?{_NUMBER}|.*(?-i:[a-z]I[dD])"
)
heads_features = _named(
    r"(gene|probe(_?set)?|transcript|protein|peptide|metabolite|compound|lipid|feature|otu|asv"
    f"|taxon|cpg|mirna|symbol|ensembl|entrez|clade|biochemical)s?({_GAP}(symbol|groups?|family)|{_NUMBER})?"
    "|id_ref"
)
is_symbol = _named(
    f"(pg\\.|entrez|external_|hgnc_)?(genes?({_GAP}(symbol|name)s?)?|symbol)|feature_name"
    f"|(metabolite|compound|chemical){_GAP}name|biochemical"
)
# These hold a symbol in some tables, and a sentence in others.
may_be_symbol = _named("name|description|target")
is_identifier = _named(f".*[ _.-]id|.*(?-i:[a-z]I[dD])|(.*[ _.-])?(bar{_GAP}code|mrn)")
# BID is a gene, so the values must speak too.
may_be_identifier = _named(r"(?-i:[A-Z]*(?<!AC|IP)(?<!O)ID)|[a-z]id")
is_control = _named(
    r"(pool(ed)?[ _.-]?)?qc([ _.-]?(pool|sample)s?)?[ _.-]?\d*|pool(ed)?|quality.control"
    r"|(\w+[ _.-])?blanks?[ _.-]?\d*|calibrator|(plate|sample)_control"
)
is_summary = _named("(grand )?totals?|sum|mean|average|median")
is_value = _named("values?|counts?|intensity|abundance|expression|expr|conc(entration)?|area")
# Never the name of a measurement, unlike `length` or `start`.
annotates_features = _named(
    f"kingdom|phylum|genus|taxonomy|((molecular|chemical){_GAP})?formula|adduct|inchi{_GAP}key"
    f"|smiles|(hmdb|kegg|uniprot|pubchem)({_NUMBER})?|(peptide{_GAP})?sequence|m/z"
    f"|(super|sub|main|lipid){_GAP}(class|pathway)|gene{_GAP}(symbol|names?)"
)
looks_like_sample = _named(
    r"(s|sample|ctr?l|control|case|patient|wt|ko|qc|tumou?r|normal|treated|rep|gsm|[sed]r[rxs])"
    r"[ _.-]?\d+[a-z]?|tcga[-.].+|.+\.(raw|mzx?ml|bam|cel|wiff)"
)
# Lipids, taxa, accessions of genes, proteins and metabolites, and peptides.
looks_like_feature = _named(
    r"[a-z][\w-]{0,9}[ (_-]+[a-z]?-?\d\d?:\d.*|[kpcofgs]__.+|(otu|asv|hmdb|ens[a-z]*[gtp])_?\d+.*"
    r"|(?-i:[AC-IK-NP-TVWY]{7,}[KR])"
)
describes_features = _named(
    f"((gene|transcript|effective|feature){_GAP})?"
    f"(length|width|chr(om(osome)?)?|start|end|strand|biotype|symbol|description|taxonomy)"
    f"|gene{_GAP}(type|id|name)|entrez({_GAP}gene)?({_GAP}id)?|pos(ition)?|m/?z|rt"
    f"|retention{_GAP}time|(exact{_GAP}|molecular{_GAP})?mass|charge|tax(onomy)?{_GAP}id"
    f"|(detection{_GAP})?(p{_GAP}val(ue)?|padj|fdr)(\\.\\d+)?|detection(\\.\\d+)?"
)
# What HTSeq, STAR and spreadsheets add to a table of counts.
is_tally = _named(
    r"x?__(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)"
    r"|n_(unmapped|multimapping|nofeature|ambiguous)|(grand )?total|sum"
)


def role_of(name: str) -> Role | None:
    """The role in the design that a column's name gives it."""
    return next((role for role, fits in _ROLES.items() if fits(name)), None)


def names_features(name: str) -> bool:
    """Whether a column of this name holds the features of a long table."""
    return bool(heads_features(name)) or name.casefold() in (
        "variable",
        "analyte",
        "assay",
        "marker",
    )


def endpoint(name: str) -> str:
    """What a survival column is about: `os`, unless its name starts with another endpoint."""
    found = re.match(_ENDPOINT, name.casefold())
    return found[0] if found else "os"


def role_test(options: Options) -> NameTest:
    """Whether a column of this name may describe the samples, so that its spelling matters."""
    chosen = [re.escape(name) for name in chosen_names(options)]
    known = _OUTCOME, _SAMPLE, _DESIGN, _COHORT, _COVARIATE, _SURVIVAL, _CLINICAL, _INDEX
    # None of those starts like `cg0042`, and this is asked of every feature.
    return _named("|".join([rf"(?![a-z]+\d)({'|'.join(known)})", *chosen]))


def chosen_names(options: Options) -> list[str]:
    design = [options.subject, options.batch, options.cohort, options.visit, options.sample_ids]
    return [name.strip() for name in (*options.outcome_names, *design, *options.covariates) if name]


def plain(label: str) -> str:
    """Without letter case, a full stop, or the width of its letters."""
    return unicodedata.normalize("NFKC", label).casefold().strip(" .")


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
