"""The thread page and the run report, in a real browser."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from evocoref.document import Chain, Post
from evocoref.formats.writers.results import write_results
from evocoref.reports.breakdown import by_kind
from evocoref.reports.run_page import write_run_page
from evocoref.scoring import score


@pytest.fixture(scope="module")
def browser():
    if not (executable := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test if the page meets an error or asks for anything else."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)

    def go(path):
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert not faults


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


def test_a_click_shows_votes_that_add_up_and_all_of_them_on_request(visit, thread, tmp_path):
    page = visit(thread_page(tmp_path, thread, thread))
    page.locator(".zero").last.click()
    assert page.text_content("#votes h2") == "∅ Estaba"
    assert "chain 0: La senadora" in page.text_content("#votes")
    assert page.locator("article").last.locator(".antecedent").text_content() == "Ella"
    link = thread.links[thread.chains[0].mentions[-1]]
    for rows in (9, 40):
        scores = list(map(float, page.locator("details[open] tbody .number").all_text_contents()))
        assert len(scores) == rows and sum(scores) == pytest.approx(link.score)
        assert scores[:8] == sorted(scores[:8], key=abs, reverse=True)
        if rows == 9:
            page.locator("details[open] button", has_text="32 other votes").click()
    assert "no antecedent" in page.locator("#votes summary").nth(1).text_content()


def test_the_keyboard_reaches_the_votes_and_comes_back(visit, thread, tmp_path):
    page = visit(thread_page(tmp_path, thread))
    page.locator(".mention", has_text="Ella").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert page.locator("#votes summary:focus").text_content().startswith("La senadora")
    page.keyboard.press("Escape")
    assert page.locator(":focus").text_content() == "Ella"


def test_markup_in_posts_stays_text(visit, hostile, tmp_path):
    hostile = replace(hostile, document=replace(hostile.document))
    hostile.document.chains = [replace(hostile.chains[0], label="</script><img src=x>")]
    page = visit(thread_page(tmp_path, hostile))
    page.locator(".mention").last.click()
    assert page.evaluate("window.ran") is None and page.locator("img, b, i, article h1").count() == 0
    assert page.locator(".text").first.text_content() == hostile.document.posts[0].text
    assert "chain 0: </script><img src=x>" in page.text_content("#votes")


def test_a_deep_thread_stays_light_and_inside_a_phone_screen(visit, given, tmp_path):
    replies = [Post(str(n), "[She]{1} won.", str(n - 1), "raj") for n in range(1, 600)]
    path = thread_page(tmp_path, given("en", Post("0", "[Nadia]{1} ran.", author="kim"), *replies))
    assert path.stat().st_size < 1300 * 600  # with 120 votes for each post
    page = visit(path)
    page.set_viewport_size({"width": 375, "height": 700})
    page.locator(".mention").last.click()
    assert page.text_content("#votes h2") == "She"
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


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
        baseline={"nearest": 1.0},
        descriptions={"distance": "How far back <it> is."},
        scores={"evolved": score([(gold, resolution.document)])},
        breakdown=by_kind([judged]),
    )
    page = visit(tmp_path / "report.html")
    assert page.locator("#curves svg").bounding_box()["height"] > 200
    assert page.locator("#scores tbody td").count() == 10
    assert page.locator("#kinds tbody th").all_text_contents() == ["pronoun"]
    assert page.text_content("#errors mark") == "She" and "<b>Tom" in page.text_content("#errors li")
    assert not page.get_by_text("distance[far]").is_visible()
    page.get_by_text("How far back <it> is.").click()
    assert page.get_by_text("distance[far]").is_visible()
    assert page.evaluate("window.ran") is None
