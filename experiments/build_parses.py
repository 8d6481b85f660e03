"""Parse the bundled threads again, after a change to them or to the front end.

python experiments/build_parses.py
"""

import gzip
import io

from evocoref.formats.corpora.conllu_writer import write_conllu
from evocoref.training.corpus import load_gold
from evocoref.training.datasets.bundled import bundled_parses, bundled_threads

if __name__ == "__main__":
    for lang in ("es", "en"):
        text = io.StringIO()
        write_conllu(load_gold(bundled_threads(lang), lang), text)
        bundled_parses(lang).write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))
        print(bundled_parses(lang))
