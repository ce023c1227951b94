"""Leave out what a table itself shows to be no part of the study, and say so."""

import re

import numpy as np

from stabcore.kernels.arrays import dense
from stabcore.readers import marks, names
from stabcore.readers.options import Options
from stabcore.readers.raw_table import RawTable

# `k__Bacteria|p__Firmicutes`, with Kraken's, GTDB's or R's separator.
LINEAGE = re.compile(r"([dk]__?.*)(?:[|;] ?|\.(?=.__))([kpcofgst]__?[^|;]*)")
TOP_RANK = re.compile(r"[dk]__?[^|;]+|unknown|unclassified", re.IGNORECASE)
# Species are preferred to strains, which few reads can be assigned to.
RANKS = "sgfocpkt"


def drop_marked_features(raw: RawTable, keep: set[str]) -> None:
    """Decoys, contaminants and control probes, and every rank of taxa but one."""
    columns = raw.about_features | {marks.NAME: raw.features}
    is_marked = np.zeros(len(raw.features), bool)
    for _, found in marks.marked(marks.FEATURES, columns, raw.vendor):
        is_marked |= found
    if is_marked.any():
        wanted = [
            not out or name in keep for name, out in zip(raw.features, is_marked, strict=True)
        ]
        message = (
            "These were left out, as the table marks them as decoys, contaminants, controls or "
            "another kind of feature: {}. Name a real feature in `keep`."
        )
        raw.warn("not_features", raw.keep_features(wanted), message)
    _keep_one_rank(raw, keep)


def drop_marked_samples(raw: RawTable, options: Options) -> None:
    """Controls and failures, unless the column that marks them has been given a role."""
    chosen = names.folded(options.chosen_names)
    columns = {name: texts for name, texts in raw.fields.items() if name.casefold() not in chosen}
    is_left = np.ones(len(raw.samples), bool)
    for name, is_marked in marks.marked(marks.SAMPLES, columns, raw.vendor):
        is_marked &= ~np.isin(columns[name], options.classes)
        raw.warn_of_marks(name, raw.keep_samples((~is_marked[is_left]).tolist(), "control"))
        is_left &= ~is_marked


def _keep_one_rank(raw: RawTable, keep: set[str]) -> None:
    """Where a taxon stands beside its parent, each read counts once at every rank."""
    lineages = {n: found for n in raw.features if n[1:2] == "_" and (found := LINEAGE.fullmatch(n))}
    parents = {found[1] for found in lineages.values()}
    # A table of one rank may hold what could be assigned only to a parent, but not to every one.
    if 2 * len(parents.intersection(raw.features)) <= len(parents):
        return
    # A parent with fewer reads than its child holds only those that went no further.
    totals = dict(zip(raw.features, np.nansum(dense(raw.values[:100]), axis=0), strict=True))
    pairs = [(totals[found[1]], totals[n]) for n, found in lineages.items() if found[1] in totals]
    if 10 * sum(child > 1.05 * parent for parent, child in pairs) > len(pairs):
        return
    rank = min((found[2][0] for found in lineages.values()), key=RANKS.index)
    short = {name: found[2] for name, found in lineages.items() if found[2][0] == rank}
    wanted = [
        name in short or name in keep or not (name in lineages or TOP_RANK.fullmatch(name))
        for name in raw.features
    ]
    message = f"Only the rank {rank}__ was kept. These count the same reads again: {{}}."
    raw.warn("not_features", raw.keep_features(wanted), message)
    taxa = [short.get(name, name) for name in raw.features]
    raw.about_features.setdefault("symbol", taxa)
    if raw.vendor == "MetaPhlAn":
        # Its species have one name each, whereas others' may all be `s__uncultured`.
        raw.features = [n if n in keep else own for n, own in zip(raw.features, taxa, strict=True)]
