"""The thread page and the run report, in a real browser."""

import json
from dataclasses import replace
from pathlib import Path

import hypothesis
import pytest
from browsers import PHONE
from hypothesis import strategies as st
from playwright.sync_api import expect

import evocoref
from evocoref.document import Chain, Document, Post
from evocoref.formats.writers.results import write_results
from evocoref.reports.breakdown import by_kind
from evocoref.reports.run_page import write_run_page
from evocoref.reports.thread_view import ThreadView
from evocoref.resolution import Edit
from evocoref.runtime.terminal import printable
from evocoref.scoring import score

EXPORT = Path(__file__).parents[2] / "examples" / "export.csv"


def thread_page(folder, *resolutions):
    with open(folder / "threads.html", "w", encoding="utf-8") as file:
        write_results(resolutions, "html", file)
    return folder / "threads.html"


def test_the_thread_is_a_tree_with_a_colour_for_each_chain(visit, thread, tmp_path):
    page = visit(thread_page(tmp_path, thread))
    assert page.locator(".card strong").all_text_contents() == ["ana", "beto", "dani", "caro"]
    ana, beto, dani, caro = (card.bounding_box()["x"] for card in page.locator(".card").all())
    assert ana < beto == caro < dani
    colours = page.eval_on_selector_all(
        ".mention", "all => all.map(m => getComputedStyle(m).backgroundColor)"
    )
    senator, reform = colours[:2]
    assert senator != reform and colours == [senator, reform, senator, reform, senator]


def test_the_votes_are_behind_a_click_and_add_up(visit, thread, tmp_path):
    page = visit(thread_page(tmp_path, thread, thread))
    page.locator(".zero").last.click()
    expect(page.locator("#why h2")).to_have_text("∅ Estaba")
    expect(page.locator("#why li").first).to_have_text("It continues “Ella”, which has no name either.")
    page.get_by_text("The model's links and votes").click()
    scores = list(map(float, page.locator("#links details[open] tbody .number").all_inner_texts()))
    assert sum(scores) == pytest.approx(thread.links[thread.chains[0].mentions[-1]].score)
    assert len(scores) == 40 and scores == sorted(scores, key=abs, reverse=True)
    assert "no antecedent" in page.locator("#links summary").nth(2).text_content()


def test_the_keyboard_reaches_the_panel_and_comes_back(visit, thread, tmp_path):
    page = visit(thread_page(tmp_path, thread))
    page.locator(".mention", has_text="Ella").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#why :focus")).to_have_text("Ella")
    page.keyboard.press("Escape")
    expect(page.locator("#threads :focus")).to_have_text("Ella")


def test_markup_in_posts_stays_text(visit, hostile, tmp_path):
    hostile = replace(hostile, document=replace(hostile.document))
    chain = hostile.chains[0]
    hostile.document.chains = [replace(chain, label="</script><img src=x>", named_by=chain.mentions[0])]
    page = visit(thread_page(tmp_path, hostile))
    page.locator(".mention").last.click()
    assert page.evaluate("window.ran") is None and page.locator("img, b, i, article h1").count() == 0
    assert page.locator(".text").first.text_content() == hostile.document.posts[0].text
    assert "</script><img src=x>" in page.text_content("#why .default")


def test_a_deep_thread_stays_light_and_inside_a_phone_screen(visit, given, tmp_path):
    replies = [Post(str(n), "[She]{1} won.", str(n - 1), "raj") for n in range(1, 600)]
    path = thread_page(tmp_path, given("en", Post("0", "[Nadia]{1} ran.", author="kim"), *replies))
    assert path.stat().st_size < 1700 * 600  # with 120 votes for each post
    page = visit(path, PHONE)
    assert page.locator(".post").count() < 200  # the rest are drawn as they are reached
    page.locator(".mention").nth(30).click()
    assert page.text_content("#why h2") == "She"
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator(".text").nth(30).bounding_box()["width"] > 270
    page.evaluate("links.open = true; why.scrollTop = 200")
    page.locator(".mention").nth(31).click()
    assert page.evaluate("why.scrollTop") == 0
    page.get_by_label("Close").click()
    expect(page.locator("#why")).to_be_hidden()
    while page.locator("#more").is_visible():
        page.evaluate("more.click()")
    assert page.locator(".post").count() == 600


def test_the_keyboard_moves_by_thread(visit, thread, tmp_path):
    threads = [replace(thread, document=replace(thread.document, id=str(n))) for n in range(40)]
    page = visit(thread_page(tmp_path, *threads))
    for key in "j" * 30 + "k":
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_contain_text("Thread 28 ")


@pytest.fixture
def export_page(cli, visit, tmp_path):
    def make(*command, code=0):
        assert cli(*command, "--model", "plain", "--to", "html", "-o", "page.html").code == code
        return visit(tmp_path / "page.html")

    return make


def test_the_page_names_its_source_and_finds_posts_by_entity_words_and_confidence(export_page):
    page = export_page("resolve", EXPORT)
    assert page.text_content("#about") == "export.csv · model es · 12 posts in 5 threads"
    expect(page.locator("#fault")).to_be_hidden()
    assert page.locator(".resolved ins").first.text_content() == "La senadora Rojas"
    assert page.locator(".chains button").first.text_content().startswith("1 · La senadora")
    authors = page.locator(".hit strong")
    page.locator("#entities button", has_text="Rojas").click()
    expect(authors).to_have_text(["diario_sur", "beto"])
    page.keyboard.press("/")
    page.keyboard.type("RIO")
    expect(authors).to_have_text(["diario_sur", "leo"])
    expect(page.locator("#entities bdi")).to_have_text(["río"])
    page.select_option("#confidence", label="Guesses: under 90%")
    expect(authors).to_have_text(["leo"])


def test_search_gives_its_hits_in_their_threads(export_page):
    page = export_page("search", "piscina", EXPORT, "--alias", "la reforma")
    assert page.text_content("h1") == "Search: piscina, la reforma"
    assert page.locator("article").count() == 3
    assert ' to "la piscina" in post 5' in page.locator(".hit", has_text="marzo").text_content()
    hits = page.locator(".hit").count()
    assert f"{hits} posts in 3 threads" in page.text_content("#about")
    assert page.text_content("#found").startswith(f"{hits} posts in 3 threads: 3 sure")
    for number in range(page.locator("#entities button").count()):
        entity = page.locator("#entities button").nth(number)
        entity.click()
        expect(page.locator(".hit")).to_have_count(int(entity.locator(".number").text_content()))
    page.click("#chosen button")
    page.select_option("#confidence", label="Sure: from 90%")
    expect(page.locator(".post")).to_have_count(3)
    page.get_by_text("Show the whole thread").first.click()
    assert (page.locator(".post").count(), page.locator(".hit").count()) == (6, 3)


def test_a_page_says_that_it_is_incomplete_and_why_a_thread_is_not_resolved(export_page, visit, tmp_path):
    lines = [{"id": 1, "text": "Ana kam.", "lang": "de"}, {"id": 2, "text": "Ana llegó.", "lang": "es"}]
    Path("cut.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines) + '{"id": 3, "te')
    page = export_page("resolve", tmp_path / "cut.jsonl", code=2)
    assert tmp_path.name not in Path("page.html").read_text("utf-8")
    assert "cut.jsonl, line 3" in page.locator("#fault:visible").text_content()
    assert "no model for the language de" in page.locator("article h2").first.text_content()
    assert "1 fault in the input skipped" in export_page("resolve", "cut.jsonl", "--skip-bad").text_content(
        "#about"
    )
    (tmp_path / "half.html").write_text(
        Path("page.html").read_text("utf-8").partition('id="content"')[0], "utf-8"
    )
    assert "cut short" in visit(tmp_path / "half.html").locator("#fault:visible").text_content()


@hypothesis.given(st.text("ab \n\r.é😀", max_size=30), st.text("ab \n\r.é😀", max_size=30))
def test_marked_changes_spell_the_resolved_text(written, resolved):
    document = Document("1", [Post("1", written)])
    result = evocoref.Resolution(document, edits=[[Edit(0, len(written), resolved)]])
    [post] = ThreadView(result).record()["posts"]
    assert "".join(post.get("resolved", post["text"])).replace("\\r\n", "\n") == printable(resolved).replace(
        "\\r\n", "\n"
    )


@pytest.fixture(scope="module")
def judged(given):
    text = "[Ana]{1} met [<b>Tom]{2}. [She]{%d} waved. [He]{2} liked [her]{1}."
    gold, resolution = given("en", text % 1).document, given("en", text % 2)
    return gold, resolution


def test_links_are_scored_by_kind_with_their_errors(judged):
    gold, resolution = judged
    breakdown = by_kind([judged])
    assert round(breakdown.kinds["pronoun"].precision) == 33  # only "her" meets a mention of its own chain
    [((error, _), errors)] = breakdown.errors.items()
    assert (error, errors.count, errors.examples[0].text, errors.examples[0].expected) == (
        "wrong",
        2,
        "She",
        "Ana",
    )
    waved = replace(gold.chains[0].mentions[1], head=1, words=(1,))
    unseen = replace(gold, chains=[*gold.chains, Chain([replace(waved, sentence=0), waved])])
    assert ("undetected", "event") in by_kind([(unseen, resolution)]).errors


def test_the_run_report_shows_curves_weights_scores_and_errors(visit, judged, tmp_path):
    gold, resolution = judged
    write_run_page(
        tmp_path / "report.html",
        run={"lang": "en", "fitness": "f1", "corpus": ["<script>window.ran=1</script>"]},
        history=[
            {"generation": n, "best": n / 9, "mean": n / 12, "worst": 0, "dev": n / 10} for n in range(9)
        ],
        weights={"nearest": 0.5, "distance[1]": 0.25, "distance[far]": -1.0},
        stages={name: {"nearest": 1.0} for name in ("init", "start", "evolved", "final")},
        worth={"nearest": 0.5, "distance": 2.0},
        descriptions={"distance": "How far back <it> is."},
        scores={"evolved": score([(gold, resolution.document)])},
        breakdown=by_kind([judged]),
    )
    page = visit(tmp_path / "report.html")
    assert page.locator("#curves svg:visible").bounding_box()["height"] > 200
    assert page.locator("#scores tbody td").count() == 10
    assert page.locator("#kinds tbody th").all_text_contents() == ["pronoun"]
    assert page.text_content("#errors mark") == "She" and "<b>Tom" in page.text_content("#errors li")
    assert not page.get_by_text("distance[far]").is_visible()
    page.get_by_text("How far back <it> is.").click()
    assert page.get_by_text("distance[far]").is_visible()
    assert page.evaluate("window.ran") is None
    page.set_viewport_size(PHONE)
    assert page.evaluate("weights.scrollWidth <= weights.clientWidth")
    chart = page.locator("#curves svg:visible")
    assert (
        10 * chart.bounding_box()["width"] / float(chart.get_attribute("width").removesuffix("pt")) > 11
    )  # px
