"""Real Stanza and UDPipe models, trained for seconds: too small to be right, enough to test the wiring."""

import io
import re
from pathlib import Path

from evocoref.document import Document, Post
from evocoref.formats import read_documents
from evocoref.formats.corpora.conllu_writer import write_conllu

THREADS = Path(__file__).parents[2] / "corpora/es/threads-1.jsonl"


def treebank(parser):
    """Bundled posts that hold a contraction, with spaCy's trees."""
    posts = [post for document in read_documents([THREADS], gold=True) for post in document.posts]
    texts = sorted((post.text for post in posts if re.search(r" (al|del) ", post.text)), key=len)[:20]
    documents = [Document(str(number), [Post("1", text)]) for number, text in enumerate(texts)]
    parser.parse(documents)
    file = io.StringIO()
    write_conllu(documents, file)
    lines = file.getvalue().splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith("#") or line.startswith("# text"))


def train_udpipe(conllu, folder):
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(conllu)
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    tokenizer = "epochs=2;dimension=16;segment_size=25;batch_size=10"
    parser = "iterations=1;hidden_layer=16;embedding_form=8"
    error = udpipe.ProcessingError()
    model = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), tokenizer, "iterations=2", parser, error
    )
    assert not error.occurred(), error.message
    (folder / "es.udpipe").write_bytes(model)
    return folder / "es.udpipe"


def train_stanza(conllu, folder):
    import torch
    from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
    from stanza.utils.datasets import prepare_tokenizer_data
    from stanza.utils.datasets.contract_mwt import contract_mwt

    gold, text, labels, expansions, contracted = (
        str(folder / name) for name in ("gold.conllu", "raw.txt", "labels", "mwt.json", "contracted.conllu")
    )
    Path(gold).write_text(conllu, encoding="utf-8")
    lines = [line.removeprefix("# text = ") for line in conllu.splitlines() if line.startswith("# text")]
    Path(text).write_text("\n\n".join(lines) + "\n\n", encoding="utf-8")
    prepare_tokenizer_data.main([text, gold, "-o", labels, "-m", expansions])
    contract_mwt(gold, contracted)

    def train(module, name, settings, **files):
        paths = [item for option, path in files.items() for item in (f"--{option}", path)]
        saving = ["--save_dir", str(folder), "--save_name", f"{name}.pt"]
        module.main([*f"--mode train --shorthand es_tiny --cpu {settings}".split(), *saving, *paths])

    out = str(folder / "out.conllu")
    train(
        tokenizer,
        "tokenize",
        "--lang es --steps 100 --eval_steps 100 --lr0 0.02 --hidden_dim 16 --max_seqlen 100 --batch_size 8",
        txt_file=text,
        label_file=labels,
        mwt_json_file=expansions,
        dev_txt_file=text,
        dev_label_file=labels,
        dev_conll_gold=gold,
        conll_file=out,
    )
    files = {"train_file": gold, "eval_file": gold, "output_file": out}
    train(mwt_expander, "mwt", "--lang es --dict_only", **files | {"eval_file": contracted}, gold_file=gold)
    train(lemmatizer, "lemma", "--dict_only", **files)
    words = sorted({line.split("\t")[1].lower() for line in conllu.splitlines() if line[:1].isdigit()})
    vocabulary = PretrainedWordVocab(words)
    vectors = torch.rand(len(vocabulary), 2, generator=torch.Generator().manual_seed(0))
    Pretrain(vocab=vocabulary, emb=vectors).save(str(folder / "pretrain.pt"))
    files["wordvec_pretrain_file"] = str(folder / "pretrain.pt")
    small = "--lang es --no_char --hidden_dim 16 --deep_biaff_hidden_dim 16 --num_layers 1"
    train(tagger, "pos", f"{small} --max_steps 5 --eval_interval 5", **files)
    train(parser, "depparse", f"{small} --max_steps 5 --eval_interval 5 --no_checkpoint", **files)
    (folder / "resources.json").write_text("{}")
    return folder
