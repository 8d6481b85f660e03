import json
from pathlib import Path

import pytest

from evocoref.document import Post
from evocoref.formats import read_documents
from evocoref.linguistics.rewriting import Rewriter
from evocoref.resolution import Edit
from evocoref_es.rewriting.clitics import correct_accent

ROOT = Path(__file__).parents[2]
CASES = [json.loads(line) for line in (ROOT / "tests/data/cases/cases.jsonl").read_text("utf-8").splitlines()]
STAYS = None

# An opening that names the chains, a sentence to rewrite, and the result.
ENGLISH = [
    ("[James]{1} came.", "I have [his]{1} keys.", "I have James's keys."),
    ("[The students]{1} came.", "[Their]{1} books fell.", "The students' books fell."),
    ("[The children]{1} came.", "I like [their]{1} song.", "I like the children's song."),
    ("[Lena]{1} called.", "I saw [her]{1} and [her]{1} dog.", "I saw Lena and her dog."),
    ("[Lena]{1} called.", "The bike is [hers]{1}.", "The bike is Lena's."),
    ("[The dog]{1} barked.", "[It]{1}'s happy.", "The dog is happy."),
    ("[The dog]{1} barked.", "[It]{1}'s eaten the cake.", "The dog has eaten the cake."),
    ("[Tom and Ann]{1} married.", "[They]{1}’re happy.", "Tom and Ann are happy."),
    ("[A man who sells shoes]{1} came.", "Then [he]{1} left.", "Then the man left."),
    ("[The baker, Tom Reed,]{1} left.", "We miss [him]{1}.", "We miss Tom Reed."),
    ("[All storms]{1} fade.", "Land saps [their]{1} strength.", "Land saps storms' strength."),
    ("[eBay]{1} grew.", "[It]{1} hired.", "eBay hired."),
    ("I met [the cook at the hotel]{1}.", "[His]{1} soup is good.", "The cook's soup is good."),
    ("[Omar]{1} bakes.", "[[His]{1} first shop]{2} was tiny.", "Omar's first shop was tiny."),
    ("[Lena]{1} ran.", "[She]{1} says [she]{1} will win.", "Lena says she will win."),
    ("[Lena]{1} sold [[her]{1} car]{2}.", "Ann crashed [it]{2}.", "Ann crashed Lena's car."),
    ("[Lena Holm]{1} quit.", "[She]{1}'s moved to the coast.", "Lena Holm's moved to the coast."),
    ("[Henrietta]{1}\nCole leads the team.", "[She]{1} is new.", "Henrietta Cole is new."),
    ("I bought [apples]{1}.", "[They]{1} were sour.", "The apples were sour."),
    ("I met [Nancy pelosi]{1}.", "[She]{1} waved.", "Nancy Pelosi waved."),
    ("[Lena]{1} sold [[her]{1} car]{2}.", "Lena misses [it]{2}.", STAYS),
    ("[Lena]{1} ran.", "[Lena]{1} defended [her]{1} record.", STAYS),
    ("She noted [the absence]{1}.", "Critics dislike [it]{1}.", STAYS),
    ("I emailed [Teaching Assistant]{1}.", "[He]{1} is upset.", STAYS),
    ("I saw [the advert]{1}.", "I want to believe [her]{1}.", STAYS),
    ("I fed [the dog]{1}.", "Then I walked [her]{1}.", "Then I walked the dog."),
    ("[Some people]{1} cheat.", "[They]{1} get caught.", STAYS),
    ("[Drivers who speed]{1} are a menace.", "[They]{1} should walk.", STAYS),
    ("[A woman]{1} can choose.", "[Her]{1} goals matter.", STAYS),
    ("[The council]{1} met.", "[It]{1}'s decision was final.", STAYS),
    ("[Acme]{1} grew.", "I like all of [it]{1}'s ideas.", STAYS),
    ("[Tom Baker]{1} spoke.", "[She]{1} is wrong.", STAYS),
    ("[Baker]{1} spoke.", "[He]{1} plans to put Baker in jail.", STAYS),
    ("[Dario Finch]{1} spoke.", "In [his]{1} first speech, Owen Prell promised more.", STAYS),
    ("[Lena]{1} left.", 'Tom said "I miss [her]{1}".', STAYS),
    ("[The idiot]{1} left.", "[He]{1} was late.", STAYS),
    ("[Lena]{1} fell.", "Lena hurt [herself]{1}.", STAYS),
    ("[Lena]{1} won.", "I gave [her]{1} flowers.", STAYS),
    ("[The company]{1} failed.", "[They]{1} are sorry.", STAYS),
    ("[Each player]{1} trains.", "I saw [his]{1} locker.", STAYS),
    ("[The bride]{1} called.", "The car is on [her]{1} way.", STAYS),
    ("[The film]{1} ended.", "That was long, wasn't [it]{1}?", STAYS),
    ("We had [a really bad idea]{1}.", "[It]{1} failed.", STAYS),
    ("I applied to [5 colleges]{1}.", "All 5 of [them]{1} are full.", STAYS),
    ("I asked [Professor]{1}.", "[She]{1} said no.", STAYS),
    ("[Men]{1} hunted.", "[They]{1} believed in luck.", STAYS),
    ("[Lena]{1} wrote.", ">[she]{1} is wrong", STAYS),
    ("I read [the Sunday Post and the Evening Star]{1}.", "[Their]{1} reviews were kind.", STAYS),
    ("[Lena]{1} is ill.", "I bought [her]{1} flowers.", STAYS),
    ("Do [colleges]{1} write back?", "[They]{1} didn't say anything.", STAYS),
    ("I like [Chanel or Dior]{1}.", "[They]{1} smell good.", STAYS),
    ("[Teachr]{1} lost my essay.", "Email [her]{1} now.", STAYS),
    ("[Rn]{1} is fine.", "I like [it]{1}.", STAYS),
    ("They met [Xi]{1} on Monday.", "[He]{1} smiled.", "Xi smiled."),
    ("[Wordtuner]{1}!!", "[It]{1} is free.", STAYS),
    ("[Tom]{1} waits.", "[He]{1}'s either got a key or he hasn't.", "Tom has either got a key or he hasn't."),
    ("I read [the law]{1}.", "OK, I got [it]{1}, thanks.", STAYS),
    ("[Acme Physics]{1} is old.", "[It]{1}'s often used.", STAYS),
    ("I met [the classmates]{1}.", "I think [their]{1} the worst.", STAYS),
    ("[Daughter]{1} is a junior.", "It depends on [her]{1} major.", STAYS),
    ("I called [Mum]{1}.", "[She]{1} is well.", "Mum is well."),
    ("I met [the sister]{1} in law.", "[She]{1} is kind.", STAYS),
    ("I saw [the same bug]{1}.", "[It]{1} is nasty.", "The bug is nasty."),
    ("I took [Quantum Mechanics]{1}.", "[Its]{1} exams are hard.", "Quantum Mechanics' exams are hard."),
]
SPANISH = [
    ("Es [una propuesta muy buena]{1}.", "Yo [la]{1} apoyo.", STAYS),
    ("Leí [la propuesta muy rápido]{1}.", "Yo [la]{1} apoyé.", "Yo apoyé la propuesta."),
    ("Compré [el libro]{1}.", "Antes [lo]{1} tenía Marta.", STAYS),
    ("Compré [el libro]{1}.", "[Lo]{1} leí el lunes.", "Leí el libro el lunes."),
    ("Tiran [muebles y trastos]{1}.", "Nadie viene a recoger[los]{1}.", STAYS),
    ("Habló [Ministro Vidal]{1}.", "[]{1}Tiene razón.", STAYS),
    ("[Madrid]{1} creció.", "Mira lo grande que []{1}es.", STAYS),
    ("[Pedro]{1} tropezó.", "Se [le]{1} cayó el vaso.", STAYS),
    ("[Pedro]{1} habló.", "Nadie [le]{1} hace caso en casa.", "Nadie le hace caso a Pedro en casa."),
    ("[Pedro]{1} llegó.", "Ni si quiera []{1}saludó.", "Pedro ni si quiera saludó."),
    ("Ganaron [los mismos partidos]{1}.", "[]{1}Mienten mucho.", "Los partidos mienten mucho."),
    ("Llegaron [los malditos vecinos]{1}.", "[]{1}Hicieron ruido.", "Los vecinos hicieron ruido."),
    ("[Los vecinos]{1} protestaron.", "No []{1}se fueron.", "Los vecinos no se fueron."),
    ("[Pedro]{1} llegó.", "¿Qué []{1}quiere?", "¿Qué quiere Pedro?"),
    ("[Pedro]{1} llegó.", "cuanto []{1}ha pagado?", "cuanto ha pagado Pedro?"),
    ("[Pedro]{1} llegó.", '"Es mentira", []{1}dijo.', '"Es mentira", dijo Pedro.'),
    ("Vi [el limón a 14 soles en el mercado]{1}.", "[]{1}Era caro.", "El limón era caro."),
    ("[Pedro]{1} llamó.", "[]{1}Llega el lunes.", "Pedro llega el lunes."),
    ("[Juan]{1} se cayó.", "[]{1}Se levantó y []{1}se fue.", "Juan se levantó y se fue."),
    ("Compré [un coche]{1}.", "[]{1}Es rojo.", "El coche es rojo."),
    ("[El alcalde]{1} habló.", "Leí [sus]{1} decisiones.", "Leí las decisiones del alcalde."),
    ("[El alcalde]{1} llegó.", "Hablé de [él]{1}.", "Hablé del alcalde."),
    ("[El alcalde]{1} llegó.", "Saludé a [su]{1} hijo.", "Saludé al hijo del alcalde."),
    ("[El Salvador]{1} ganó.", "Hablan de [su]{1} equipo.", "Hablan del equipo de El Salvador."),
    ("[El alcalde]{1} llegó.", "[Lo]{1} vi ayer.", "Vi al alcalde ayer."),
    ("[La tesorera]{1} llegó.", "No [la]{1} he visto.", "No he visto a la tesorera."),
    ("[La caldera]{1} llegó.", "No [la]{1} he visto.", "No he visto la caldera."),
    ("[Marta]{1} llegó.", "[La]{1} vi a [ella]{1}.", "Vi a Marta."),
    ("[Marta]{1} llegó.", "A [ella]{1} [le]{1} gusta el mar.", "A Marta le gusta el mar."),
    ("[Eva]{1} pidió [el libro]{2}.", "[Se]{1} [lo]{2} presté.", "Presté el libro a Eva."),
    ("[Eva]{1} pidió [el libro]{2}.", "Voy a prestár[se]{1}[lo]{2}.", "Voy a prestar el libro a Eva."),
    ("Tengo [el informe]{1}.", "Puedo mostrárte[lo]{1}.", "Puedo mostrarte el informe."),
    ("Llegó [el horno]{1}.", "[Lo]{1} pagamos vendiendo pan.", "Pagamos el horno vendiendo pan."),
    ("[Marta]{1} llegó.", "Me encanta [su]{1} bici.", "Me encanta la bici de Marta."),
    ("[Marta]{1} llegó.", "Vi [su]{1} foto.", "Vi la foto de Marta."),
    ("[Marta]{1} llegó.", "Vi [su]{1} mapa.", "Vi el mapa de Marta."),
    ("*[Vargas]{1}* habló.", "Leí [sus]{1} razones.", "Leí las razones de Vargas."),
    ("[Ramiro]{1} presentó [[su]{1} novela]{2}.", "Eva [la]{2} leyó.", "Eva leyó la novela de Ramiro."),
    ("[Marta]{1} llegó.", "Conocí a [su]{1} dentista.", STAYS),
    ("Hay [tantos coches]{1}.", "Nadie viene a retirar[los]{1}.", STAYS),
    ("[Rita]{1} dimitió.", "[]{1}Deja de mentir.", STAYS),
    ("[La Junta]{1} decide.", "Suerte con [su]{1} propuesta, señora.", STAYS),
    ("Hablan [los vecinos]{1}.", "No me []{1}pagan.", STAYS),
    ("[Marta]{1} llegó.", "Por [su]{1} parte, nada.", STAYS),
    ("Subió [el alquiler]{1}.", "Ayer me [lo]{1} []{1}dijo.", STAYS),
    ("[Maicol]{1} se fue.", "[]{1}Hace meses que no pagan.", STAYS),
    ("[Yo]{1} llegué.", "[]{1}Estaba cansada.", STAYS),
    ("Pidió [el libro]{1}.", "Ayer se [lo]{1} presté.", STAYS),
    ("[El gobierno]{1} habló.", "[]{1}Dijeron que no.", STAYS),
    ("[Marta]{1} se fue.", "Ya no [la]{1} vimos más.", "Ya no vimos más a Marta."),
    ("[Marta]{1} vino.", "[Le]{1} expliqué también que llovía.", "Expliqué también a Marta que llovía."),
    ("Detuvieron a [Pedro]{1}.", "Ayer [le]{1} pillaron en casa.", STAYS),
    ("Llegaron [los libros]{1}.", "Aquí [los]{1} compran y venden.", STAYS),
    ("Votaron [Ana y Luis]{1}.", "Hablé con todos [ellos]{1}.", STAYS),
    ("Llegaron [los magrebíes]{1}.", "Nadie [los]{1} vio.", STAYS),
    ("Habló [Pedro]{1}.", "¿Dónde []{1}metió la pata?", STAYS),
    ("Habló [Marta]{1}.", "Veo a [su]{1} madre de vez en cuando.", STAYS),
    ("Habló [Pedro]{1}.", "Ya sabes la clase de jefe que []{1}es.", STAYS),
]


@pytest.mark.parametrize(
    "case", [case for case in CASES if "resolved" in case], ids=lambda case: case["shows"]
)
def test_expected_texts_of_the_sample_cases(given, case):
    assert given(case["lang"], *(Post(**post) for post in case["posts"])).resolved_posts == case["resolved"]


@pytest.mark.parametrize(
    ("lang", "opening", "text", "expected"),
    [("en", *row) for row in ENGLISH] + [("es", *row) for row in SPANISH],
)
def test_a_rewrite_is_grammatical_or_the_words_stay(given, lang, opening, text, expected):
    resolution = given(lang, opening, text)
    first, second = resolution.document.posts
    assert resolution.resolved_posts == [first.text, expected or second.text]


def test_all_replaces_every_anaphor_that_is_safe(given):
    resolution = given("en", "[Lena]{1} lost [her]{1} keys and hurt [herself]{1}.", rewrite="all")
    assert resolution.resolved == "Lena lost Lena's keys and hurt herself."


def test_replies_keep_their_pronouns_below_a_post_whose_chain_holds_two_people(given):
    posts = Post("1", "[Ed]{1} sang. Then [he]{1} mocked [him]{1}."), Post("2", "[He]{1} is rude.", "1")
    assert given("en", *posts).edits == [[], []]


def test_a_bare_plural_replaces_they_only_near_a_post_that_names_it(given):
    texts = "[Farmers]{1} are angry.", "[They]{1} want rain.", "[They]{1} never listen."
    posts = (Post(str(n), text, str(n - 1)) for n, text in enumerate(texts, 1))
    assert given("en", *posts).resolved_posts[1:] == ["Farmers want rain.", "They never listen."]


def test_a_spanish_reply_restores_plural_things_but_not_a_group_of_people(given):
    opening = Post("1", "Pedí [los contenedores]{2} a [los vecinos]{1}.")
    reply = Post("2", "Aquí siempre []{1}cobran tarde. []{2}Son muy feos.", "1")
    assert given("es", opening, reply).resolved_posts[1] == (
        "Aquí siempre cobran tarde. Los contenedores son muy feos."
    )


def test_a_bare_noun_in_a_title_gives_way_to_its_wording_in_the_post(given):
    resolution = given("en", "[Boyfriend]{1} problems.\n[My boyfriend]{1} left. I miss [him]{1}.")
    assert resolution.resolved.endswith("I miss my boyfriend.")


def test_my_means_nothing_in_another_authors_post(given):
    resolution = given(
        "en",
        Post("1", "[My laptop]{1} died. [It]{1} was old.", author="kim"),
        Post("2", "Sell [it]{1}.", "1", "raj"),
    )
    assert resolution.resolved_posts == ["My laptop died. My laptop was old.", "Sell it."]


def test_chains_of_i_and_you_are_named_after_their_author(given):
    resolution = given(
        "en",
        Post("1", "Big news today", author="kim"),
        Post("2", "[I]{1} think [you]{2} earned [your]{2} luck, [I]{1} do", "1", "raj"),
    )
    assert [chain.label for chain in resolution.chains] == ["@raj", "@kim"]
    assert resolution.resolved_posts[1] == resolution.document.posts[1].text


def test_a_language_without_rules_replaces_only_subjects(given):
    document = given("en", "[Nadia]{1} came. [She]{1} locked [her]{1} bike.").document
    assert Rewriter().rewrite(document) == [[Edit(12, 15, "Nadia")]]


@pytest.mark.parametrize(
    ("left", "spelled"), [("prestár", "prestar"), ("dándome", "dándome"), ("dáme", "dame"), ("oír", "oír")]
)
def test_a_verb_that_loses_clitics_keeps_only_the_accent_it_needs(left, spelled):
    assert correct_accent(left) == spelled


@pytest.mark.parametrize("lang", ["en", "es"])
def test_bundled_threads_lose_no_name_and_gain_no_stray_space(given, lang):
    changed = 0
    for document in list(read_documents([ROOT / "corpora" / lang / "threads-1.jsonl"]))[:40]:
        resolution = given(lang, *document.posts)
        for post, text in zip(resolution.document.posts, resolution.resolved_posts, strict=True):
            changed += text != post.text
            assert all(word in text for word in post.text.split() if word[0] in "@#" or "://" in word)
            assert all(
                text.count(fault) <= post.text.count(fault) for fault in ("  ", " ,", " de el ", " a el ")
            )
    assert changed > 40
