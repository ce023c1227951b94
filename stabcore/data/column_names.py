"""The one vocabulary: what labs call the columns about their samples, and what each name implies.

Letter case never matters.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from stabcore.base.options import Options
from stabcore.base.vocabulary import Role
from stabcore.data.levels import could_be_classes
from stabcore.data.units import split_unit

NameTest = Callable[[str], object]


@dataclass(frozen=True)
class Meaning:
    pattern: str
    role: Role | None = None
    """The role that such a column gets, if its values can play it."""
    technical: bool = False
    """Whether it says how, where or when a sample was measured."""
    personal: bool = False
    """Whether it describes a subject, and was settled before the outcome."""
    may_be_feature: bool = False
    """Whether a measurement can have such a name too, as the gene KIT has."""


GAP = "[ _.-]?"
NUMBER = f"{GAP}(ids?|no\\.?|nr\\.?|num|number|names?|(bar{GAP})?code|identifi(er|cation)|#)"
_UNIT = r"[ _.-]*[(\[]?(in[ _.-])?(y|yrs?|years?|months?|weeks?|days?|kg/m.?2)[)\].]?"
_CLASS = f"(class(es)?|labels?|class{GAP}label)(__\\d+)?"
_OUTCOME = (
    f"{_CLASS}|group|condition|diagnosis|outcome|phenotype|response|status|target|y"
    r"|factor.?value ?\[.+\]"
)
_SAMPLE = f"id|samples?({NUMBER})?|(specimen|barcode)({NUMBER})?"
_INDEX = r"|unnamed: \d+|\.\.\.1|__index_level_0__|index|idx|row|#"
_VISIT = f"(study{GAP})?(visit|time{GAP}point|period|day|week|month)({NUMBER})?"
_DATED = "(.*[^a-z]|run)?date([^a-z].*)?|.*(?-i:[a-z]Date)"
_ENDPOINT = "os|pfs|dfs|rfs|dss|pfi|dfi|efs|dmfs"
_OF_SURVIVAL = f"(({_ENDPOINT}|(overall{GAP})?surv(ival)?|follow{GAP}up|fu|vital){GAP})?"
# Alone, Os is osmium and EFS is a gene.
_EVENT = (
    f"{_OF_SURVIVAL}(event|status|cnsr|cens(or(ed|ship|ing)?)?)( ?\\(.*[=:].*\\))?"
    f"|fustat|death|dead|died|(is{GAP})?(alive|censored)|(?-i:OS|os)|pfs|dfs|rfs|dss|[pd]fi"
)
_SURVIVAL = (
    f"{_EVENT}|{_OF_SURVIVAL}(time({GAP}to{GAP}(event|death))?|months|days|years)({_UNIT})?"
    f"|(overall{GAP})?survival({_UNIT})?|aval|(days|months|years){GAP}to{GAP}death"
)

SUBJECT = Meaning(
    f"(subject|subj|patient|donor|participant|individual|person|volunteer|animal|mouse)({NUMBER})?"
    f"|host{GAP}subject{GAP}id|orig{GAP}ident",
    "subject",
)
# In capitals, CHIP is a protein.
BATCH = Meaning(
    f"(([a-z]+[ _.-])?batch|plate|sequencer|lane|(?-i:[Cc]hip)|slide|flow{GAP}cell"
    f"|seq(uencing)?{GAP}run)({NUMBER})?|(chip|sentrix){NUMBER}",
    "batch",
    technical=True,
)
BOOKKEEPING = Meaning(
    f"replicate({NUMBER})?|(run|injection){GAP}order|((seq(uencing)?|read){GAP})?depth"
    f"|lib(rary)?{GAP}size|n(count|feature)_[a-z]+|(total|n){GAP}(counts|reads|umis?|genes)"
    f"|(percent|pct){GAP}(counts_)?(mt|mito|ribo)"
)
SAMPLE = Meaning(_SAMPLE)
BIRTH = Meaning(f"dob|(date{GAP}of{GAP}birth|birth{GAP}(date|day))", "covariate", personal=True)
# OmicLearn starts clinical columns with `_`. Spectronaut puts one on both sides of a peptide.
_MARKED = r"_(?!.*_(\.\d)?$)[a-z].*"
CLINICAL = Meaning(
    f"((tumou?r|clinical|pathologic){GAP})?(stage|grade)|days_to_\\w+|seurat_clusters|{_MARKED}"
)
# The first that fits a name holds. Of two columns that could have one role, the earlier gets it.
VOCABULARY = (
    SUBJECT,
    BATCH,
    Meaning(f"(study|cohort|data{GAP}set)({NUMBER})?", "cohort", technical=True),
    Meaning(f"(cent(re|er)|hospital)({NUMBER})?|study{GAP}site", "cohort", technical=True),
    Meaning(
        f"_?(((patient|donor|subject|host){GAP})?(age([ _.-]at[ _.-].+)?|sex|gender|bmi)({_UNIT})?"
        f"|body{GAP}mass{GAP}index|ethnicity|race|smok(er|ing)({GAP}status)?)",
        "covariate",
        personal=True,
    ),
    BIRTH,
    Meaning(f"ancestry|population|country|ethnic{GAP}group", personal=True, may_be_feature=True),
    Meaning(_VISIT, personal=True),
    Meaning(
        "(.*[^a-z])?(run|batch|plate|injection|operator|technician|instrument|machine|scanner|lot"
        "|lane|rin|library|extraction|processing|sequencing|acquisition|cage)(date|[^a-z].*)?"
        f"|(.*[^a-z])?kit({NUMBER})?|((collection|recruitment|source|sampl(e|ing)|scan|assay){GAP})?"
        f"(site|lab|laboratory|date|order)({NUMBER})?",
        technical=True,
        may_be_feature=True,
    ),
    BOOKKEEPING,
    SAMPLE,
    Meaning(f"{_OUTCOME}|{_SURVIVAL}|{_INDEX}"),
    CLINICAL,
)
_SYNONYMS = {"gender": "sex", "bodymassindex": "bmi", "dateofbirth": "dob", "birthdate": "dob"}
_SYNONYMS |= dict.fromkeys(("smoker", "smokingstatus"), "smoking")
UNKNOWN = Meaning(".*", may_be_feature=True)


def named(pattern: str) -> NameTest:
    return re.compile(pattern, re.IGNORECASE).fullmatch


_DESIGN = f"{SUBJECT.pattern}|{BATCH.pattern}|{BOOKKEEPING.pattern}"
is_class = named(_CLASS)
is_marked = named(_MARKED)
is_outcome = named(_OUTCOME)
is_sample_id = named(_SAMPLE)
is_design = named(_DESIGN)
is_index = named(_INDEX)
is_visit = named(f"{_VISIT}|time|days|months|weeks")
is_sex = named(f"_?((patient|donor|subject|host){GAP})?(sex|gender)")
is_cell_type = named(f"(.*[ _.-])?cell{GAP}(types?|ontology{GAP}class)([ _.-].*|\\d)?")
is_specimen = named(f"(sample|specimen|biopsy)({NUMBER})?")
is_tissue = named(f"tissue({GAP}type)?|organ")
is_event = named(_EVENT)
# Their 1 or `yes` says that there was no event. Under `censor` or `survival`, sources disagree.
is_censoring = named(
    "(.*[^a-z])?(cnsr|censor(ed|ship)|alive|living|survived|survivor)([^a-z].*)?"
    f"|(event|disease|relapse|recurrence|progression){GAP}free|no{GAP}event"
)
may_be_censoring = named(".*cens.*|surv(ival)?")
is_last_contact = named(f".*(follow|last{GAP}(contact|known|seen|visit|fu)).*")
may_be_time = named(".*(time|day|week|month|year|follow|surv|contact|last|death).*")
may_be_outcome = named(
    ".*(disease|diagnos|treat|group|condition|status|state|type|respon|outcome|class|case|label).*"
    "|dx"
)
is_survival = named(_SURVIVAL)
is_metadata = named(
    f"{BOOKKEEPING.pattern}|{CLINICAL.pattern}|{_VISIT}|(?!({_OUTCOME})$)({_SURVIVAL})"
)
# Of a column about the features.
groups_features = named(
    "(.*[ _.-]|sub|super|main|lipid)?(class|family|pathway|category|module)s?|phylum"
)
is_dated = named(f"{_DATED}|{BIRTH.pattern}")
# Only in the first column: elsewhere `NO` may be nitric oxide.
may_head_ids = named(
    f"{_INDEX}|{_SAMPLE}|{_DESIGN}|x|(.*[ _.-]|case|row|record)?{NUMBER}|.*(?-i:[a-z]I[dD])"
)
is_identifier = named(f".*[ _.-]id|.*(?-i:[a-z]I[dD])|(.*[ _.-])?(bar{GAP}code|mrn)")
# BID is a gene, so the values must speak too.
may_be_identifier = named(r"(?-i:[A-Z]*(?<!AC|IP)(?<!O)ID)|[a-z]id")


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning:
    """`RunOrder` is read as `Run Order` too, and SDRF's `characteristics[age]` as `age`."""
    name = re.sub(r"(?i)^characteristics ?\[(.+)\]$", r"\1", name)
    spellings = name, re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    fitting = (each for own in spellings for each in VOCABULARY if named(each.pattern)(own))
    return next(fitting, UNKNOWN)


def role_of(name: str) -> Role | None:
    return meaning_of(name).role


def name_key(name: str) -> str:
    """What two tables' names for one column share, as `Gender` and `sex` do."""
    key = re.sub(r"[\W_]+", "", split_unit(name)[0].casefold())
    if role_of(name) == "covariate":
        key = re.sub("^(patient|donor|subject|host)|(?<=^age)at.+", "", key)
    return _SYNONYMS.get(key, key)


def namesake(name: str, others: Collection[str]) -> str | None:
    """That name among another table's, or else the only one that means the same."""
    for key_of in (str, str.casefold, name_key):
        key = key_of(name)
        if len(found := [each for each in others if key_of(each) == key]) == 1:
            return found[0]
    return None


def endpoint(name: str) -> str:
    """What a survival column is about: `os`, unless its name starts with another endpoint."""
    found = re.match(_ENDPOINT, name.casefold())
    return found[0] if found else "os"


def spelling_matters(options: Options) -> NameTest:
    """Whether a column of this name may describe the samples, so that `007` must stay `007`."""
    known = "|".join([*(each.pattern for each in VOCABULARY if not each.may_be_feature), _DATED])
    # None of those starts like `cg0042`, and this is asked of every feature.
    return named("|".join([rf"(?![a-z]+\d)({known})", *map(re.escape, options.chosen_names)]))


def is_about_samples(name: str, cells: Sequence[str], options: Options) -> bool:
    """Whether a column of numbers whose spelling matters is indeed no feature."""
    if name.casefold() in map(str.casefold, options.chosen_names) or is_class(name):
        return True
    if name in (options.keep or ()):
        return False
    # Y may be yttrium, or an axis beside X.
    if name.casefold() == "y":
        return could_be_classes(cells)
    return not is_index(name) or all(map(str.isdigit, cells))
