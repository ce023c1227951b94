"""Write the manual's files. In the RNA-seq counts, GENE001 to GENE004 differ between classes."""

from pathlib import Path

import numpy as np
import pandas as pd

N_STUDIED, N_NEW, N_GENES = 40, 4, 300
LOG2_CHANGES = [1.3, 1.2, -1.3, 1.1]
# The list and the steady genes that the study of these counts names.
PANEL = (1, 2, 4, 8, 9, 37, 47, 67, 82, 102, 150, 152, 241)

rng = np.random.default_rng(0)
n_samples = N_STUDIED + N_NEW
is_tumour = np.arange(n_samples) % 2 == 1
is_second_batch = np.arange(n_samples) // 2 % 2 == 1

levels = np.tile(usual := rng.normal(7, 1.5, N_GENES), (n_samples, 1))
levels[is_tumour, : len(LOG2_CHANGES)] += LOG2_CHANGES
levels[is_second_batch] += rng.normal(0, 0.5, N_GENES)
# The tumours were sequenced more deeply, so without normalisation every gene would seem to differ.
levels += (rng.normal(0, 0.3, n_samples) + is_tumour)[:, None]
reads = rng.poisson(2**levels * rng.gamma(4, 1 / 4, levels.shape))

samples = [f"S{at + 1:02}" for at in range(N_STUDIED)] + [f"N{at + 1}" for at in range(N_NEW)]
genes = pd.Index([f"GENE{at + 1:03}" for at in range(N_GENES)], name="gene")
counts = pd.DataFrame(reads.T, genes, samples)
sheet = pd.DataFrame(
    {
        "sample": samples,
        "class": np.where(is_tumour, "tumour", "normal"),
        "batch": np.where(is_second_batch, "B", "A"),
    }
)

folder = Path(__file__).parent
counts.iloc[:, :N_STUDIED].to_csv(folder / "counts.csv")
sheet[:N_STUDIED].to_csv(folder / "samples.csv", index=False)
counts.iloc[:, N_STUDIED:].to_csv(folder / "new-counts.csv")
sheet[N_STUDIED:].drop(columns="class").to_csv(folder / "new-samples.csv", index=False)

# A second omics, which four samples lack. PROT01 and PROT02 differ.
proteins = rng.normal(size=(N_STUDIED, 20)) + 1.5 * np.outer(
    is_tumour[:N_STUDIED], np.arange(20) < 2
)
names = [f"PROT{at + 1:02}" for at in range(20)]
frame = pd.DataFrame(proteins.round(2), pd.Index(samples[:N_STUDIED], name="sample"), names)
frame[4:].to_csv(folder / "proteins.csv")

# Further samples from batch A, whose classes are known.
is_case = np.arange(40) % 2 == 1
levels = usual + np.outer(is_case, np.pad(LOG2_CHANGES, (0, N_GENES - len(LOG2_CHANGES))))
reads = rng.poisson(2**levels * rng.gamma(4, 1 / 4, levels.shape))
frame = pd.DataFrame(reads, pd.Index([f"V{at + 1:02}" for at in range(40)], name="sample"), genes)
frame.insert(0, "batch", "A")
frame.insert(0, "class", np.where(is_case, "tumour", "normal"))
frame.to_csv(folder / "validation.csv")

# A trial of 24 patients, who differ much. PROT01 to PROT03 rise under the drug.
patient, week = np.repeat(np.arange(24), 2), np.tile([0, 12], 24)
values = 2 * rng.normal(size=(24, 20))[patient] + 0.4 * rng.normal(size=(48, 20))
values += 1.5 * np.outer((patient % 2) & (week > 0), np.arange(20) < 3)
about = {
    "sample": [f"P{who + 1}_w{when}" for who, when in zip(patient, week, strict=True)],
    "arm": np.where(patient % 2, "drug", "placebo"),
    "patient": [f"P{who + 1}" for who in patient],
    "week": week,
}
frame = pd.DataFrame(about).join(pd.DataFrame(values.round(2), columns=names))
frame.to_csv(folder / "trial.csv", index=False)

# Another hospital measures a panel by qPCR. Each gene's primers have an offset of their own.
is_case = np.arange(64) % 2 == 1
levels = usual + np.outer(is_case, np.pad(LOG2_CHANGES, (0, N_GENES - len(LOG2_CHANGES))))
levels += rng.normal(0, 0.7, levels.shape) + rng.normal(0, 0.5, (64, 1))
cycles = (33 - levels + rng.normal(0, 0.7, N_GENES)).round(2)
frame = pd.DataFrame(cycles, pd.Index([f"Q{at + 1:02}" for at in range(64)], name="sample"), genes)
frame = frame[[f"GENE{number:03}" for number in PANEL]]
frame[:24].to_csv(folder / "qpcr-batch.csv")
frame.insert(0, "class", np.where(is_case, "tumour", "normal"))
frame[24:].to_csv(folder / "qpcr-validation.csv")
