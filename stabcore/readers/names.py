"""The names that show how a table is laid out. Letter case never matters."""

from collections import Counter
from collections.abc import Iterable, Sequence

from stabcore.data.column_names import GAP, NUMBER, named

heads_features = named(
    r"(gene|probe(_?set)?|transcript|protein|peptide|metabolite|compound|lipid|feature|otu|asv"
    f"|taxon|cpg|mirna|symbol|ensembl|entrez|clade|biochemical)s?({GAP}(symbol|groups?|family)|{NUMBER})?"
    "|id_ref"
)
is_symbol = named(
    f"(pg\\.|entrez|external_|hgnc_)?(genes?({GAP}(symbol|name)s?)?|symbol)|feature_name"
    f"|(metabolite|compound|chemical){GAP}name|biochemical"
)
# These hold a symbol in some tables, and a sentence in others.
may_be_symbol = named("name|description|target")
is_control = named(
    r"(pool(ed)?[ _.-]?)?qc([ _.-]?(pool|sample)s?)?[ _.-]?\d*|pool(ed)?|quality.control"
    r"|(\w+[ _.-])?blanks?[ _.-]?\d*|calibrator|(plate|sample)_control"
)
is_summary = named("(grand )?totals?|sum|mean|average|median")
# What a program adds beside the samples. `SD1` and `Mean2` may be samples.
is_statistic = named(
    r"(.*[^a-z])?((base|group)?mean|average|avg|ave.?expr|median|st\.?dev|std|variance|ratio"
    r"|fold.?change|(log.?2?.?)(fc|fold.?change|cpm)|lfc(se)?|[pq].?val(ue)?s?|p.?adj|fdr"
    r"|t.?test|statistic)([^a-z\d].*)?|sd|sem|cv|fc|stat|#.+"
)
is_value = named("values?|counts?|intensity|abundance|expression|expr|conc(entration)?|area")
# Never the name of a measurement, unlike `length` or `start`.
annotates_features = named(
    f"kingdom|phylum|genus|taxonomy|((molecular|chemical){GAP})?formula|adduct|inchi{GAP}key"
    f"|smiles|(hmdb|kegg|uniprot|pubchem)({NUMBER})?|(peptide{GAP})?sequence|m/z"
    f"|(super|sub|main|lipid){GAP}(class|pathway)|gene{GAP}(symbol|names?)"
    r"|(.*[ _.])?([pq].?value|padj|log2.?(fc|fold.?change))([ :(].*)?"
)
looks_like_sample = named(
    r"(s|sample|ctr?l|control|case|patient|wt|ko|qc|tumou?r|normal|treated|rep|gsm|[sed]r[rxs])"
    r"[ _.-]?\d+[a-z]?|tcga[-.].+|.+\.(raw|mzx?ml|bam|cel|wiff)"
)
# Lipids, taxa, accessions of genes, proteins and metabolites, and peptides.
looks_like_feature = named(
    r"[a-z][\w-]{0,9}[ (_-]+[a-z]?-?\d\d?:\d.*|[kpcofgs]__.+|(otu|asv|hmdb|ens[a-z]*[gtp])_?\d+.*"
    r"|(?-i:[AC-IK-NP-TVWY]{7,}[KR])"
)
describes_features = named(
    f"((gene|transcript|effective|feature){GAP})?"
    f"(length|width|chr(om(osome)?)?|start|end|strand|biotype|symbol|description|taxonomy)"
    f"|gene{GAP}(type|id|name)|entrez({GAP}gene)?({GAP}id)?|pos(ition)?|m/?z|rt"
    f"|retention{GAP}time|(exact{GAP}|molecular{GAP})?mass|charge|tax(onomy)?{GAP}id"
    f"|(detection{GAP})?(p{GAP}val(ue)?|padj|fdr)(\\.\\d+)?|detection(\\.\\d+)?"
)
# What HTSeq, STAR, HUMAnN and spreadsheets add to a table of counts.
is_tally = named(
    r"(x?_+|n_|reads_)?(no.?feature|ambiguous|too.low.aqual|not.aligned|alignment.not.unique"
    r"|unmapped|multimapping|unintegrated|ungrouped)(\|.*)?|(grand )?total|sum"
)
# The rest of a table of taxa.
is_remainder = named("others?|un(assigned|classified|known).*")


def names_features(name: str) -> bool:
    """Whether a column of this name holds the features of a long table."""
    return bool(heads_features(name)) or name.casefold() in (
        "variable",
        "analyte",
        "assay",
        "marker",
    )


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
