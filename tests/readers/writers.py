"""Write one data set as each program would."""

import csv
import gzip
import io
from dataclasses import dataclass

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.intake import read_table


def read(content, annotations=None, **fields):
    def file(data):
        return io.BytesIO(data.encode() if isinstance(data, str) else data)

    return read_table(file(content), None if annotations is None else file(annotations), **fields)


def refusal(*files, **fields):
    with pytest.raises(InputError) as raised:
        read(*files, **fields)
    return raised.value


def warned(reading):
    return {notice.code: notice for notice in reading.warnings}


@dataclass
class Data:
    features: list
    samples: list
    labels: list
    values: np.ndarray

    def by_sample(self, corner="sample", label=True):
        pairs = zip(self.samples, self.labels, self.values.tolist(), strict=True)
        rows = [[sample, *[group] * label, *values] for sample, group, values in pairs]
        return [[corner, *["class"] * label, *self.features], *rows]

    def by_feature(self, corner="gene", label=True):
        return [list(row) for row in zip(*self.by_sample(corner, label), strict=True)]

    def sheet(self):
        """In another order than the samples, so that a join by position fails."""
        return delimited(
            [["sample", "class"], *[*zip(self.samples, self.labels, strict=True)][::-1]]
        )


EXAMPLE = Data(
    ["TP53", "NAN", "β-actin", "a,b"],
    ["007", "1E5", "S3", "S4", "S5", "S6"],
    ["tumour", "normal", "normal", "tumour", "tumour", "normal"],
    np.array(
        [
            [1.5, -2000, 7, 0.25],
            [2.25, np.nan, 3, 1e-7],
            [0.125, 12, 9, 0],
            [1234.5, 8, 4, 0.5],
            [3, 5, 1, 0.75],
            [4.5, 6, 8, 0.1],
        ]
    ),
)


def cell(value, missing="NA", mark="."):
    if not isinstance(value, float):
        return value
    return missing if np.isnan(value) else repr(value).removesuffix(".0").replace(".", mark)


def delimited(rows, separator=",", missing="NA", mark=".", **dialect):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, **{"lineterminator": "\n"} | dialect)
    writer.writerows([cell(value, missing, mark) for value in row] for row in rows)
    return text.getvalue()


def r_table(rows, separator, corner):
    """R quotes every name. `write.table` leaves the corner out, and `write.csv` leaves it empty."""

    def quoted(value):
        return cell(value) if isinstance(value, float) else '"{}"'.format(value.replace('"', '""'))

    rows = [[*[""] * corner, *rows[0][1:]], *rows[1:]]
    return "".join(separator.join(map(quoted, row)) + "\n" for row in rows)


def feature_counts(data):
    header, *rows = data.by_feature("Geneid", label=False)
    header = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
    header += [f"aligned/{sample}.bam" for sample in data.samples]
    rows = [
        [
            name,
            *(["1;1", "11;40", "30;90", "+;+"] if at % 2 else ["2", "5", "80", "-"]),
            "76",
            *rest,
        ]
        for at, (name, *rest) in enumerate(rows)
    ]
    comment = '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "genes.gtf"\n'
    return comment + delimited([header, *rows], "\t")


def qiime(data):
    header, *rows = data.by_feature("#OTU ID", label=False)
    rows = [[*header, "taxonomy"], *([*row, "k__Bacteria; p__Firmicutes"] for row in rows)]
    pairs = zip(data.samples, data.labels, strict=True)
    sheet = delimited([["#SampleID", "site"], ["#q2:types", "categorical"], *pairs], "\t")
    return "# Constructed from biom file\n" + delimited(rows, "\t"), sheet


def geo(data):
    described = [
        ["!Series_title", "A study"],
        [],
        ["!Sample_geo_accession", *data.samples],
        ["!Sample_characteristics_ch1", *["tissue: liver"] * len(data.samples)],
        ["!Sample_characteristics_ch1", *(f"disease state: {label}" for label in data.labels)],
        ["!series_matrix_table_begin"],
    ]
    rows = [*described, *data.by_feature("ID_REF", label=False), ["!series_matrix_table_end"]]
    return delimited(rows, "\t", missing="null")


def gct(data):
    header, *rows = data.by_feature("Name", label=False)
    rows = [
        [row[0], about, *row[1:]]
        for row, about in [(header, "Description"), *((row, "na") for row in rows)]
    ]
    classes = list(dict.fromkeys(data.labels))
    codes = " ".join(str(classes.index(label)) for label in data.labels)
    cls = f"{len(data.samples)} {len(classes)} 1\n# {' '.join(classes)}\n{codes}\n"
    return f"#1.2\n{len(data.features)}\t{len(data.samples)}\n" + delimited(rows, "\t", ""), cls


def gct_with_labels(data):
    header, *rows = data.by_feature("id")
    rows = [[*header[:1], "entrez", *header[1:]], *([row[0], "7157", *row[1:]] for row in rows)]
    return f"#1.3\n{len(data.features)}\t{len(data.samples)}\t1\t1\n" + delimited(rows, "\t")


def xlsx(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append([None if value != value else value for value in row])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def arff(data, is_sparse):
    classes = sorted(set(data.labels))
    lines = ["% A comment", "@RELATION study", "@attribute id string"]
    lines += [f"@attribute\t'{name}' numeric" for name in data.features]
    lines += [f"@attribute kind {{{','.join(classes)}}}", "@data"]
    for sample, label, *values in data.by_sample()[1:]:
        cells = [f"'{sample}'", *(cell(value, "?") for value in values), label]
        # A sparse row leaves out zeros, and the first level of a nominal attribute.
        stored = [f"{at} {text}" for at, text in enumerate(cells) if text not in ("0", classes[0])]
        lines.append(f"{{{', '.join(stored)}}}" if is_sparse else ",".join(cells))
    return "\n".join(lines) + "\n"


def svmlight(data):
    classes = sorted(set(data.labels))
    return "".join(
        f"{classes.index(label)} "
        + " ".join(f"{at}:{value}" for at, value in enumerate(values, 1) if value != 0 or at == 1)
        + "\n"
        for _, label, *values in data.by_sample()[1:]
    )


def h5ad(data, convert):
    obs = pd.DataFrame({"class": pd.Categorical(data.labels)}, index=data.samples)
    annotated = anndata.AnnData(convert(data.values), obs, pd.DataFrame(index=data.features))
    file = io.BytesIO()
    with h5py.File(file, "w") as store:
        anndata.io.write_elem(store, "/", annotated)
    return file.getvalue()


def parquet(rows, as_index):
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    return (frame.set_index(rows[0][0]) if as_index else frame).to_parquet()


# Each gives the file, or the file and its annotations.
WRITERS = {
    "csv": lambda data: delimited(data.by_sample()),
    "csv-features-in-rows": lambda data: (delimited(data.by_feature("", False)), data.sheet()),
    "tsv": lambda data: (delimited(data.by_sample(label=False), "\t"), data.sheet()),
    "tsv-features-in-rows": lambda data: delimited(data.by_feature(), "\t"),
    "gzip": lambda data: gzip.compress(delimited(data.by_sample()).encode()),
    "semicolons": lambda data: delimited(data.by_feature(), ";", mark=","),
    "write.table": lambda data: r_table(data.by_sample(), " ", corner=False),
    "write.table-tabs": lambda data: (
        r_table(data.by_feature(label=False), "\t", False),
        data.sheet(),
    ),
    "write.csv": lambda data: r_table(data.by_sample(), ",", corner=True),
    "featureCounts": lambda data: (feature_counts(data), data.sheet()),
    "qiime": qiime,
    "metaboanalyst": lambda data: delimited(data.by_feature("Samples")),
    "geo": geo,
    "geo-gzip": lambda data: gzip.compress(geo(data).encode()),
    "gct": gct,
    "gct-1.3": gct_with_labels,
    "xlsx": lambda data: xlsx(Data=data.by_sample()),
    "xlsx-features-in-rows": lambda data: xlsx(Data=[["A title"], [], *data.by_feature()]),
    "arff": lambda data: arff(data, is_sparse=False),
    "arff-sparse": lambda data: arff(data, is_sparse=True),
    "svmlight": svmlight,
    "h5ad": lambda data: h5ad(data, np.array),
    "h5ad-sparse": lambda data: h5ad(data, sparse.csc_matrix),
    "parquet": lambda data: parquet(data.by_sample(), as_index=False),
    "parquet-features-in-rows": lambda data: (
        parquet(data.by_feature(label=False), True),
        data.sheet(),
    ),
}


def written(name, data):
    files = WRITERS[name](data)
    return files if isinstance(files, tuple) else (files, None)
