import csv

import pytest

from evocoref.formats.corpora.conllu import read_conllu
from evocoref.runtime.files import read_lines
from evocoref.scoring import score


def read(path):
    return list(read_conllu(read_lines(path), str(path)))


def test_every_result_of_the_official_scorer(shared):
    folder = shared / "scorer-cases"
    rows = list(csv.DictReader(read_lines(folder / "expected.tsv"), delimiter="\t"))
    disagreements = []
    for row in rows:
        pairs = zip(read(folder / row["key"]), read(folder / row["response"]), strict=True)
        scores = score(pairs, row["match"], singletons=row["singletons"] == "yes")
        ours = {"conll": scores.conll}
        metrics = {"muc": scores.muc, "bcub": scores.b3, "ceafe": scores.ceafe, "lea": scores.lea}
        for name, metric in metrics.items():
            ours |= {f"{name}_r": metric.recall, f"{name}_p": metric.precision, f"{name}_f": metric.f1}
        disagreements += [
            (row["response"], row["match"], row["singletons"], name, value, row[name])
            for name, value in ours.items()
            if value != pytest.approx(float(row[name]), abs=0.01)
        ]
    assert len(rows) > 100
    assert not disagreements, "\n".join(map(str, disagreements))
