"""What a second file says of the samples: a sample sheet, joined by id, or a CLS file."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Self

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.problems import Offer
from stabcore.data import column_names
from stabcore.data.levels import is_absent, level_key
from stabcore.readers import names
from stabcore.readers.cells import Notation
from stabcore.readers.grid import Grid
from stabcore.readers.matching import spellings
from stabcore.readers.patterns import parts_of
from stabcore.readers.raw_table import MOST_FIELDS, RawTable, numbered
from stabcore.readers.source import Line

# A sheet with a row a run repeats its ids, but has more of them than of any class.
FEWEST_REPEATED_IDS = 5


@dataclass(frozen=True)
class SampleSheet:
    columns: dict[str, list[str]]
    lines: list[int]

    @classmethod
    def of(cls, grid: Grid) -> Self:
        if len(grid.header) > MOST_FIELDS:
            message = f"A sample sheet has a row a sample, and at most {MOST_FIELDS:,} columns."
            raise InputError("too-large", message)
        header, _ = names.made_unique(grid.header)
        columns = {name: grid.column(at) for at, name in enumerate(header)}
        return cls({name: texts for name, texts in columns.items() if any(texts)}, grid.lines)

    def matches(self, ids: Sequence[str]) -> list[bool]:
        return [bool(each) for each in spellings(ids, self._keys.get(self._key(ids), set()))]

    def matched(self, ids: Sequence[str]) -> list[str]:
        return list(itertools.compress(ids, self.matches(ids)))

    def join(self, raw: RawTable) -> None:
        if raw.id_column is None:
            message = "The file has no sample ids, and a sample sheet is never joined by position."
            raise InputError("no-sample-ids", message, pointer="/annotations")
        key = self._key(raw.samples)
        ids = spellings(raw.samples, self._keys.get(key, set()))
        if not any(ids):
            raise self.mismatch(bool(raw.headings), samples=raw.samples)
        pairs = zip(raw.samples, ids, strict=True)
        raw.warn(
            "matched_ids",
            [f"{ours} = {theirs}" for ours, theirs in pairs if theirs and ours != theirs],
            "The file and the sample sheet spell these ids differently: {}.",
        )
        raw.warn(
            "not_in_annotations",
            raw.keep_samples(list(map(bool, ids)), "not_in_sheet"),
            "Not in the sample sheet, and so left out: {}.",
        )
        ids = list(filter(None, ids))
        rows: dict[str, list[int]] = {each: [] for each in ids}
        for row, sample in enumerate(self.columns[key]):
            rows.get(sample, []).append(row)
        for name, texts in self.columns.items():
            if name != key:
                merged = self._merged(raw, name, texts, rows)
                _annotate(raw, name, [merged[each] for each in ids])
        raw.warn(
            "merged_rows",
            list(raw.unsettled),
            "The sheet has several rows a sample, as for lanes or fractions. They differ in {}, "
            "whose values were joined.",
        )
        # The id may be the subject too.
        raw.fields.setdefault(key, ids)
        raw.annotation_id_column = key
        seen = Notation.seen_in(itertools.chain(*self.columns.values()), "")
        raw.sheet_notation = seen if seen.certain else None
        self.note_absent(raw, ids)

    def note_absent(self, raw: RawTable, ids: Sequence[str]) -> None:
        """Count the sheet's samples that are neither among these nor left out for another cause."""
        known = self._keys.get(raw.annotation_id_column or "", set())
        gone = spellings([*(sample for sample, _ in raw.left_out), *ids], known)
        if absent := sorted(known.difference(ids, gone)):
            raw.warn("not_in_file", absent, "In the sample sheet, but not in the file: {}.")
            raw.left_out = raw.left_out + [(sample, "not_in_file") for sample in absent]
            rows = sorted(zip(*self.columns.values(), strict=True))
            raw.wider_sheet = sha256(repr(rows).encode()).hexdigest()[:16], len(known)

    def mismatch(self, are_columns: bool = True, **places: Sequence[str]) -> InputError:
        """`places` are the file's ids, or the names `across` and `down` it."""
        named = [name for name in self._keys if column_names.is_sample_id(name)] or self._keys
        ids = next((self.columns[name] for name in named), [])
        found = ", and ".join(f"{listing(list(names))} {place}" for place, names in places.items())
        message = (
            f"No sample id is in both files. The sample sheet has {listing(ids)}; the file has "
            f"{found.removesuffix(' samples')}. If the ids are part of the columns' names, pick "
            "them out with the field `sample_columns`."
        )
        headings = list(filter(None, places.get("across") or places.get("samples") or ()))
        choices: dict[tuple[str, ...], Offer] = {}
        for pattern, parts in parts_of(headings[:MOST_FIELDS]) if are_columns else ():
            if 2 * len(shared := self.matched(parts)) > len(parts) and len({*shared}) == len(
                shared
            ):
                told = f"{len(shared):,} ids of the sheet, such as {listing(shared[:2])}"
                choice = Offer(fields={"sample_columns": pattern}, description=told)
                choices.setdefault(tuple(shared), choice)
        return InputError(
            "no-shared-ids", message, pointer="/annotations", choices=[*choices.values()]
        )

    @cached_property
    def _keys(self) -> dict[str, set[str]]:
        """The columns that may hold ids. Row numbers would join by position in disguise."""
        keys = {
            name: set(texts) - {""}
            for at, (name, texts) in enumerate(self.columns.items())
            if at == 0
            or (column_names.may_head_ids(name) and not column_names.is_design(name))
            or (
                len(set(texts)) > min(len(texts) / 2, FEWEST_REPEATED_IDS)
                and not (column_names.is_outcome(name) or _are_numbers(texts))
            )
        }
        for name in list(keys)[:1]:
            if len(keys) > 1 and column_names.is_index(name) and is_row_numbers(self.columns[name]):
                del keys[name]
        return keys

    def _key(self, ids: Sequence[str]) -> str:
        def shared(name: str) -> tuple[int, int]:
            known = self._keys[name]
            return len(set(spellings(ids, known)) - {""}), len(known.intersection(ids))

        return max(self._keys, key=shared, default="")

    def _merged(
        self, raw: RawTable, name: str, texts: list[str], rows: dict[str, list[int]]
    ) -> dict[str, str]:
        """Each sample's cell. Intake refuses one that its rows disagree on, if that matters."""
        merged = {}
        for sample, own in rows.items():
            stated = {level_key(texts[at]): at for at in reversed(own) if not is_absent(texts[at])}
            cells = sorted(texts[at] for at in stated.values())
            merged[sample] = " + ".join(cells) or texts[own[0]]
            if len(stated) > 1 and name not in raw.unsettled:
                first, second, *_ = sorted(self.lines[at] for at in stated.values())
                message = (
                    f"Rows {first} and {second} of the sample sheet say different things about "
                    f"{sample!r} in {name!r}: {listing(cells)}. Correct one, or name the column in "
                    "`ignore`."
                )
                raw.unsettled[name] = InputError(
                    "repeated-name", message, pointer="/annotations", row=second, column=name
                )
        return merged


@dataclass(frozen=True)
class ClassList:
    """A CLS file: the counts, the classes' names behind a `#`, and a label a sample."""

    labels: list[str]
    is_doubtful: bool

    @classmethod
    def of(cls, lines: Iterator[Line]) -> Self:
        filled = (text.strip() for _, text in lines if text.strip())
        n_samples, n_classes, _ = map(int, next(filled).split())
        classes = next(filled, "").removeprefix("#").split()
        labels = [label for text in filled for label in text.split()]
        if len(names.folded(classes)) == len(classes):
            spelling = {name.casefold(): name for name in classes}
            labels = [spelling.get(label.casefold(), label) for label in labels]
        used = list(dict.fromkeys(labels))
        if len(labels) != n_samples or not len(used) <= len(classes) == n_classes:
            message = (
                f"The CLS file announces {n_samples} samples in {n_classes} classes, but has "
                f"{len(classes)} class names and {len(labels)} labels of {len(used)} kinds."
            )
            raise InputError("shape-mismatch", message)
        # GenePattern numbers the classes; GSEA takes them in order of appearance.
        keys = next(
            (
                keys
                for keys in (classes, numbered(n_classes, 0), numbered(n_classes, 1))
                if set(used) <= set(keys)
            ),
            used,
        )
        name_of = dict(zip(keys, classes, strict=False))
        return cls([name_of[label] for label in labels], keys not in (classes, used))

    def join(self, raw: RawTable) -> None:
        if len(self.labels) != len(raw.samples):
            message = f"The CLS file has {len(self.labels)} labels for {len(raw.samples)} samples."
            raise InputError("shape-mismatch", message, pointer="/annotations")
        _annotate(raw, "class", self.labels)
        raw.label = "class"
        raw.warn(
            "class_order",
            self.labels[:1] if self.is_doubtful else [],
            "The CLS labels were read as numbers of classes, so the first sample is {}. GSEA "
            "would give it the first class named. Check that the names are the right way round.",
        )


def is_row_numbers(texts: list[str]) -> bool:
    return texts in (numbered(len(texts), 0), numbered(len(texts), 1))


def _annotate(raw: RawTable, name: str, texts: list[str]) -> None:
    if name in raw.fields and list(map(level_key, raw.fields[name])) != list(map(level_key, texts)):
        message = "Both files have a column {}, and they differ. The annotations were believed."
        raw.warn("conflicting_column", [name], message)
    raw.fields[name] = texts
    raw.annotated.add(name)


def _are_numbers(texts: list[str]) -> bool:
    return all(text == "NA" or not text.strip("0123456789.,-") for text in texts)
