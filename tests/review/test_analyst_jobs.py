"""An analyst's jobs in `review`, with the default model: see why, find, correct, and take away."""

import csv
import json
import socket
from pathlib import Path

import openpyxl
import pytest
from browsers import PHONE
from playwright.sync_api import expect

from evocoref.formats import read_documents
from evocoref.review.labels import LabelsFile
from evocoref.storage.folders import cache_dir

EXPORT = Path(__file__).parents[1] / "data" / "bridge.csv"
LAPTOP = {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """One cache for all these tests, so that the export is resolved once."""
    folder = tmp_path_factory.mktemp("cache")
    (cache_dir() / "spacy").mkdir(parents=True, exist_ok=True)
    (folder / "spacy").symlink_to(cache_dir() / "spacy")
    return folder


@pytest.fixture
def start(review, visit, cache, monkeypatch):
    monkeypatch.setenv("EVOCOREF_CACHE", str(cache))

    def open_page(*flags, viewport=LAPTOP):
        url, process = review(EXPORT, "--labels", "labels.jsonl", *flags)
        page = visit(url, viewport)
        expect(page.locator("#threads article")).to_have_count(3)
        expect(page.locator("#tally")).to_contain_text("worth giving")
        return page, url, process

    return open_page


def word(page, post, text, nth=0):
    return page.locator("#threads .post", has_text=post).locator(".mention", has_text=text).nth(nth)


def saved(folder):
    lines = map(json.loads, (folder / "labels.jsonl").read_text().splitlines()[1:])
    return [(line["anaphors"][0], line["names"]) for line in lines]


def search(page, words):
    page.fill("#words", words)
    page.keyboard.press("Enter")


def expect_hits(page, ids):
    expect(page.locator(".hit header span:first-of-type")).to_have_text(list(ids))
    expect(page.locator("#found")).to_contain_text(f"{len(ids)} post")


def correct(page, mention, name):
    mention.click()
    page.click("#correct")
    page.locator("#choices .names button", has_text=name).first.click()
    expect(page.locator("#why .note")).to_have_text("You gave this answer.")


def in_view(page, selector):
    box = page.locator(selector).bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= page.viewport_size["height"]


def test_a_click_shows_names_then_reasons_and_a_correction_takes_its_followers(start, tmp_path):
    page, _, _ = start()
    word(page, "was angry", "He").click()
    names = page.locator("#why .names button")
    expect(page.locator("#why .note")).to_contain_text("The neural network decided most of this")
    texts = names.locator("bdi").all_text_contents()
    assert len(set(texts)) == len(texts) and "Nothing named" in texts
    assert all(any(name in text for text in texts) for name in ("Jensen", "Baker"))
    shares = [int(text.strip("<%")) for text in names.locator(".number").all_text_contents()]
    assert sum(shares) == pytest.approx(100, abs=len(shares))
    assert page.locator("[data-option]").count() == len(texts) - 1
    assert 2 <= page.locator("#why li").count() <= 3 and in_view(page, "#links summary >> nth=0")
    expect(page.locator("#links table").first).to_be_hidden()

    rival = "Baker" if "Jensen" in texts[0] else "Jensen"
    correct(page, word(page, "was angry", "He"), rival)
    assert "%" not in page.inner_text("#why .names")
    expect(page.locator(".resolved", has_text="angry")).to_contain_text(f"{rival} left early")
    word(page, "was angry", "He", 1).click()
    expect(page.locator("#why .note")).to_have_text("It follows “He”, which was answered.")
    page.keyboard.press("u")
    expect(page.locator(".answered")).to_have_count(0)
    assert saved(tmp_path) == []


def test_the_box_finds_what_search_finds_and_so_does_the_offline_page(start, visit, cli):
    page, _, _ = start()
    assert cli("resolve", EXPORT, "--to", "html", "-o", "page.html").code == 0
    offline = visit(Path("page.html").absolute())
    for words in ("#NewBridge", "@CityHall", "city hall", "Tom Baker", "CAFE", "bake"):
        ids = [
            json.loads(line)["id"] for line in cli("search", words, EXPORT, "--to", "json").out.splitlines()
        ]
        assert bool(ids) == (words != "bake") and ("6" in ids) == (words == "Tom Baker")
        for each in (page, offline):
            search(each, words)
            expect_hits(each, sorted(ids))
    for each in (page, offline):
        search(each, "🎉")
        expect(each.locator("#found")).to_contain_text("holds no word")
        expect(each.locator("#threads article")).to_have_count(0)


def test_counts_agree_and_filters_are_visible_and_survive_back(start):
    page, _, _ = start()
    baker = page.locator("#entities button", has_text="Baker")
    baker.click()
    expect_hits(page, "12346")
    expect(baker.locator(".number")).to_have_text("5")
    expect(page.locator("#chosen")).to_contain_text("Baker")
    search(page, "Rojas")
    expect_hits(page, "8")
    expect(page.locator("#chosen")).to_be_empty()
    page.go_back()
    expect_hits(page, "12346")
    expect(page.locator("#words")).to_have_value("")

    correct(page, word(page, "is proud", "He"), "Nothing named")
    expect_hits(page, "1346")
    expect(baker.locator(".number")).to_have_text("4")
    page.get_by_text("Check 2 posts with an unnamed").click()
    expect(page.locator(".guess .text")).to_have_text(["He said that he is proud of it.", "He never learns."])
    assert page.eval_on_selector(".guess .card", "card => getComputedStyle(card).borderStyle") == "dashed"
    page.reload()
    expect(page.locator("#chosen button")).to_have_count(2)
    expect_hits(page, "27")


def test_a_correction_can_be_cancelled_in_its_place_and_a_name_can_be_corrected(start, tmp_path):
    page, _, _ = start(viewport={"width": 1280, "height": 500})
    word(page, "misses", "She").click()
    page.wait_for_selector("#correct")
    top = page.evaluate("scrollY")
    page.keyboard.press("c")
    expect(page.locator("#question")).to_contain_text("“She”")
    page.keyboard.press("Escape")
    expect(page.locator("#why h2")).to_have_text("She")
    assert page.evaluate("scrollY") == top > 0 and saved(tmp_path) == []

    correct(page, word(page, "never listens", "Baker"), "its own name")
    assert saved(tmp_path) == [(["3", 1, 6], [])]
    assert word(page, "never listens", "Baker").get_attribute("data-chain") != word(
        page, "opened", "Baker"
    ).get_attribute("data-chain")
    page.keyboard.press("a")
    expect(page.locator(".answers li")).to_contain_text(["=Baker never listens"])


def select(page, words):
    page.evaluate(
        """(words) => {
            const walker = document.createTreeWalker(context.querySelector(".text"), NodeFilter.SHOW_TEXT);
            while (walker.nextNode() && !walker.currentNode.data.includes(words));
            const node = walker.currentNode, start = node.data.indexOf(words);
            getSelection().setBaseAndExtent(node, start, node, start + words.length);
        }""",
        words,
    )


def test_no_answer_is_given_unseen_or_lost_to_another_tab(start, visit, tmp_path):
    page, url, _ = start()
    page.keyboard.press("q")
    page.wait_for_selector("#context .selected")
    whole = max(page.locator("#context .text").first.inner_text().replace(".", "").split(), key=len).strip(
        "#"
    )
    select(page, whole[1:-1])
    expect(page.locator("#options .default bdi")).to_have_text(whole)
    page.evaluate("getSelection().removeAllRanges()")
    expect(page.locator('#options [value="w"]')).to_have_count(0)

    box = page.locator("#nothing button").bounding_box()
    page.mouse.click(box["x"] + 60, box["y"] + 8)
    expect(page.locator("#undo")).to_be_enabled()
    for button in ("#nothing button", "#skip"):
        question = page.inner_html("#context")
        page.locator(button).dispatch_event("click", {"detail": 2, "bubbles": True})
        page.wait_for_timeout(300)
        assert page.inner_html("#context") == question and len(saved(tmp_path)) == 1

    other = visit(url + "#tab=answers")
    other.get_by_role("button", name="Change").click()
    other.fill("#other-words", whole)
    other.keyboard.press("Enter")
    expect(other.locator(".answers b")).to_have_text(whole)
    later = saved(tmp_path)
    page.click("#undo")
    expect(page.locator("#saved")).to_contain_text("answered again elsewhere")
    assert saved(tmp_path) == later and later[0][1]


def test_on_a_phone_nothing_named_and_undo_stay_in_view(start):
    page, _, _ = start(viewport=PHONE)
    word(page, "was angry", "He").click()
    page.click("#correct")
    page.wait_for_selector("#nothing button")
    page.evaluate("options.append(...[...options.children, ...options.children].map(b => b.cloneNode(true)))")
    assert in_view(page, "#nothing") and in_view(page, "#undo")
    asked, panel = (page.locator(selector).bounding_box() for selector in (".selected", "#asking"))
    assert asked["y"] + asked["height"] < panel["y"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_page_recovers_from_a_bad_line_and_from_a_restart(start, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    page, url, process = start("--port", port)
    labels = tmp_path / "labels.jsonl"
    sound = labels.read_text()
    labels.write_text(sound + '{"thread": "1", "anaph\n')
    expect(page.locator("#fault")).to_contain_text(
        "labels.jsonl, line 2: this line is not an answer. Mend it"
    )
    labels.write_text(sound)
    expect(page.locator("#fault")).to_be_hidden()

    process.kill()
    process.wait()
    expect(page.locator("#fault")).to_contain_text("The review has stopped")
    _, new_url, _ = start("--port", port)
    page.wait_for_url(new_url)
    expect(page.locator("#threads article")).to_have_count(3)
    page.goto(url)
    assert page.inner_text("body").startswith("This address is not that of the running review")


def test_a_language_models_answer_is_shown_as_such_and_a_persons_overrules_it(start, tmp_path):
    thread = next(iter(read_documents([EXPORT])))
    LabelsFile(tmp_path / "labels.jsonl").add_llm_answers([(thread, {("2", 0, 2): [("1", 23, 33)]}, "tiny")])
    page, _, _ = start()
    expect(page.locator("#tally")).to_contain_text("0 answers given · 1 by a language model")
    page.click(".llm")
    expect(page.locator("#why .default")).to_have_text("1the bridge90%desk, post 1")
    expect(page.locator("#why .note")).to_contain_text("The language model tiny gave this answer")
    page.keyboard.press("a")
    page.get_by_role("button", name="Check").click()
    page.locator("#options button", has_text="Baker").first.click()
    expect(page.locator("#answers h2")).to_have_text(["Yours 1"])
    expect(page.locator(".answers b")).to_contain_text("Baker")


def download(page, name):
    with page.expect_download() as started:
        page.get_by_label(name).click()
    started.value.save_as(started.value.suggested_filename)
    return Path(started.value.suggested_filename)


def test_downloads_hold_the_answers_and_match_the_commands(start, cli):
    page, _, _ = start()
    correct(page, word(page, "misses", "She"), "Nothing named")
    search(page, "Tom Baker")
    expect_hits(page, "12346")
    page.click("#downloads summary")
    commands = {
        "All posts, corrected": ["resolve"],
        "The current hits": ["search", "Tom Baker"],
        "People and things": ["entities"],
    }
    for name, command in commands.items():
        written = cli(*command, EXPORT, "--labels", "labels.jsonl", "--to", "csv").out.splitlines()
        rows = download(page, f"{name}, as CSV").read_text("utf-8-sig").splitlines()
        assert sorted(rows) == sorted(written)
        sheet = openpyxl.load_workbook(download(page, f"{name}, as xlsx")).active
        assert [cell.value for cell in sheet[1]] == next(csv.reader(rows)) and sheet.max_row == len(rows)
    cells = {
        cell.value: cell.data_type for row in openpyxl.load_workbook("posts.xlsx").active for cell in row
    }
    assert cells["=Baker never listens 🎉"] == "s" and cells[40] == "n"
