"""Parse the bundled threads again, after a change to them or to the front end.

python experiments/build_parses.py
"""

from evocoref.training.datasets.bundled import write_parses

if __name__ == "__main__":
    for lang in ("es", "en"):
        print(write_parses(lang))
