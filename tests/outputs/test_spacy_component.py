import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from evocoref.errors import EvocorefError
from evocoref.frontends.vocabulary import model_folder
from evocoref_es.parsing import PARSING

TEXT = "Marta llegó. Estaba cansada."
CHAINS = {"coref_clusters_1": ("Marta", [("Marta", "name"), ("Estaba", "zero")])}


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.load(model_folder(PARSING.spacy))
    nlp.add_pipe("evocoref", config={"model": "plain"})
    return nlp


def chains(doc):
    return {
        key: (group.attrs["label"], [(span.text, span.label_) for span in group])
        for key, group in doc.spans.items()
    }


def test_chains_are_span_groups_and_the_text_is_resolved(nlp):
    doc = nlp(TEXT)
    assert chains(doc) == CHAINS
    assert doc._.coref_resolved == "Marta llegó. Marta estaba cansada."


def test_a_doubtful_word_stays_in_its_group_and_is_not_rewritten():
    blank = spacy.blank("es")
    blank.add_pipe("evocoref", config={"model": "plain", "min_confidence": 1.0})
    doc = blank(TEXT)
    assert chains(doc) == CHAINS and doc._.coref_resolved == TEXT
    name, pronoun = doc.spans["coref_clusters_1"].attrs["confidences"]
    assert name == 1 > pronoun > 0.5


def test_chains_survive_a_docbin_read_without_evocoref(nlp):
    data = DocBin(docs=[nlp(TEXT)]).to_bytes()
    [doc] = DocBin().from_bytes(data).get_docs(spacy.blank("es").vocab)
    assert chains(doc) == CHAINS


def test_two_processes_give_what_one_gives(nlp):
    texts = [TEXT, "", " \n", "El alcalde  defendió\nsus decisiones. Voy a llamarlo."] * 2
    alone = [(chains(doc), doc._.coref_resolved) for doc in map(nlp, texts)]
    shared = nlp.pipe(texts, n_process=2, batch_size=2)
    assert [(chains(doc), doc._.coref_resolved) for doc in shared] == alone


def test_a_saved_pipeline_without_a_parser_loads_and_resolves(tmp_path):
    blank = spacy.blank("es")
    blank.add_pipe("evocoref", config={"model": "plain"})
    blank.to_disk(tmp_path)
    assert chains(spacy.load(tmp_path)(TEXT)) == CHAINS


def test_the_hybrid_is_chosen_by_its_kind():
    component = spacy.blank("es").add_pipe("evocoref", config={"model": "hybrid"})
    assert component.resolver.models.name("es") == "es-hybrid"


def test_a_file_of_heuristics_is_added(tmp_path, caplog):
    path = shutil.copy(Path(__file__).parents[2] / "examples" / "my_votes.py", tmp_path)
    blank = spacy.blank("es")
    blank.add_pipe("evocoref", config={"model": "plain", "add": [str(path)]})
    assert chains(blank(TEXT)) == CHAINS and "no weight for same_verb" in caplog.text


def test_a_second_pass_replaces_only_its_own_groups(nlp):
    doc = nlp(TEXT)
    doc.spans["coref_clusters_9"] = doc.spans["other_1"] = [doc[:1]]
    assert set(nlp.get_pipe("evocoref")(doc).spans) == {"coref_clusters_1", "other_1"}


@pytest.mark.parametrize(
    ("lang", "model", "message"), [("en", "es", "is for es"), ("es", "nope", "no model"), ("de", None, "de")]
)
def test_a_wrong_model_is_refused_when_it_is_added(lang, model, message):
    with pytest.raises(EvocorefError, match=message):
        spacy.blank(lang).add_pipe("evocoref", config={"model": model})


def test_other_pipelines_do_not_pay_for_the_resolver():
    code = "import spacy, sys; assert spacy.blank('en').has_factory('evocoref'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"evocoref.resolving.resolver", "evocoref.formats", "igraph", "numba"} & set(modules.split())
