"""Small made-up graph documents, and a way to run the command line in this process."""

import random
import sys
from pathlib import Path

from evocoref.cli import main
from evocoref.formats import read_documents
from evocoref_amr.settings import GraphDesign

DATA = Path(__file__).parent / "data"
TINY = GraphDesign(width=16, concept_width=16, scorer_width=16, layers=2)

PEOPLE = ["police", "doctor", "teacher", "farmer", "pilot", "judge"]
PLACES = ["shop", "school", "farm", "harbour", "court", "clinic"]
THINGS = ["bread", "letter", "ticket", "apple", "lamp", "rope"]


def read(*paths):
    return list(read_documents(paths, gold=True))


def chains(document):
    return [[f"{m.sentence}:{m.variable}{m.role}" for m in chain.mentions] for chain in document.chains]


def write_stories(folder, count, seed=0):
    """MS-AMR in which "they" are the visitors, and what is left, though unsaid, is the place."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(seed)
    for number in range(count):
        name = f"story{seed}x{number}"
        first, second = rng.sample(THINGS, 2)
        graphs = [
            f"(v / visit-01 :ARG0 (a / {rng.choice(PEOPLE)}) :ARG1 (b / {rng.choice(PLACES)}))",
            f"(c / cost-01 :ARG1 (x / {first}) :ARG2 (y / {second}{seed}x{number}))",
            "(l / leave-11 :ARG0 (t / they))",
        ]
        graphs.insert(rng.randrange(3), graphs.pop(1))
        ids = {graph[1]: f"{name}.{n}" for n, graph in enumerate(graphs, 1)}
        (folder / f"{name}.amr").write_text("".join(f"# ::id {ids[g[1]]}\n{g}\n\n" for g in graphs))
        listed = "".join(f'<amr id="{amr_id}"/>' for amr_id in ids.values())
        (folder / f"{name}.xml").write_text(
            f'<document><sentences docid="{name}">{listed}</sentences><relations><identity>'
            f'<identchain><mention id="{ids["v"]}" variable="a"/><mention id="{ids["l"]}" variable="t"/>'
            f'</identchain><identchain><mention id="{ids["v"]}" variable="b"/>'
            f'<implicitrole id="{ids["l"]}" parentvariable="l" argument="ARG1"/></identchain>'
            "</identity></relations></document>"
        )
    return sorted(folder.glob("*.xml"))


def run(*arguments):
    """The exit status of `evocoref`."""
    saved, sys.argv = sys.argv, ["evocoref", *map(str, arguments)]
    try:
        main()
    except SystemExit as exit:
        return exit.code
    finally:
        sys.argv = saved
    return 0
