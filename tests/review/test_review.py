"""`evocoref review`: a real process, and a real browser."""

import http.client
import json
import shutil
import signal
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browsers import PHONE
from playwright.sync_api import expect

EXPORT = Path(__file__).parents[2] / "examples" / "export.csv"
LABELS = "export.csv.labels.jsonl"


@pytest.fixture
def start(tmp_path, own_cache, review):
    shutil.copy(EXPORT, tmp_path)
    return lambda export="export.csv", model="plain": review(export, "--model", model)


def answers(folder, export="export.csv"):
    return [
        (label["anaphors"][0], label["names"])
        for label in map(json.loads, (folder / f"{export}.labels.jsonl").read_text().splitlines()[1:])
    ]


def press(page, key):
    """Press a key that ends a question, and wait for the next."""
    page.evaluate("context.firstChild.id = 'seen'")
    page.keyboard.press(key)
    page.wait_for_selector("#seen", state="detached")
    page.wait_for_selector("#question:focus")
    page.wait_for_selector("#context .selected")


def correct(page, post, word):
    page.locator(".post", has_text=post).locator(".mention", has_text=word).last.focus()
    page.keyboard.press("Enter")
    page.wait_for_selector("#correct")
    page.keyboard.press("c")
    page.wait_for_selector(".asking")


def test_the_queue_is_answered_by_keyboard_and_survives_a_kill_and_another_model(start, visit, tmp_path, cli):
    url, process = start()
    page = visit(url)
    page.wait_for_selector("#entities li")
    page.keyboard.press("q")
    expect(page.locator("#question")).to_have_text("What does “∅ Dice” refer to?")
    expect(page.locator("#options .default")).to_contain_text("radio_norte, post 5")
    expect(page.locator('[data-option="2"]')).to_have_text("la piscina")
    press(page, "n")
    assert answers(tmp_path) == [(["6", 0, 0], [])]
    press(page, "u")
    assert answers(tmp_path) == []
    press(page, "Enter")
    for _ in range(4):  # the order of the other questions rests on close calls of the model
        if "∅ Es”" not in page.inner_text("#question"):
            press(page, "s")
    expect(page.locator("#question")).to_contain_text("∅ Es”")
    press(page, "2")
    press(page, "s")
    assert answers(tmp_path) == [(["6", 0, 0], [["5", 0, 12]]), (["3", 0, 0], [["1", 27, 49]])]

    second = visit(url)
    correct(second, "Lo dejaron", "Lo")
    second.keyboard.press("w")
    second.keyboard.type("el dom")
    second.keyboard.press("Enter")
    expect(second.locator("#why .default bdi")).to_have_text("el domingo")
    expect(page.locator("#tally")).to_contain_text("3 answers")

    process.kill()
    expect(page.locator("#fault")).to_contain_text("Saved answers are safe")
    again = visit(start(model="es-rules")[0])
    expect(again.locator("#about")).to_contain_text("model es-rules · 12 posts")
    expect(again.locator(".resolved", has_text="demasiado")).to_contain_text("La reforma previsional es")
    resolved = cli("resolve", "export.csv", "--model", "plain", "--labels", LABELS).out
    assert "La reforma previsional es demasiado" in resolved
    for command in (
        ["evaluate", "--model", "plain"],
        ["evolve", "--generations", 1],
        ["discover", "--rules", 2],
    ):
        assert cli(*command, "export.csv", LABELS).code == 0, command


def test_a_retrained_model_holds_after_a_restart_and_there_is_a_way_back(start, visit, tmp_path):
    url, process = start()
    page = visit(url + "#tab=training", PHONE)
    page.click("#retrain")
    expect(page.locator("#training-state")).to_contain_text("no answer")
    page.click('#tabs [value="queue"]')
    page.wait_for_selector("#context .selected")
    for key in ("Enter", "2", "Enter", "Enter"):
        press(page, key)
    page.keyboard.press("r")
    page.keyboard.press("Enter")
    saved = (tmp_path / LABELS).read_text().splitlines()[1:]
    threads = len({json.loads(line)["thread"] for line in saved})
    expect(page.locator("#reports h2")).to_have_text(f"es: 4 answers in {threads} threads")
    expect(page.locator(".verdict")).to_contain_text("too few answers to tell")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert (
        json.loads((tmp_path / "runs/es-reviewed-1/model.json").read_text())["trained_on"]["documents"]
        == threads
    )
    record = json.loads((tmp_path / "runs/es-reviewed-1/run.json").read_text())
    assert (record["command"], record["answers"], list(record["scores"])) == ("review", 4, ["init", "start"])
    page.click("[name=folder]")
    expect(page.locator("#about")).to_contain_text("model es-reviewed-1")
    expect(page.locator(".answered")).to_have_count(4)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0

    page = visit(start()[0] + "#tab=training")
    expect(page.locator("#about")).to_contain_text("model es-reviewed-1")
    page.get_by_text("Go back to the original model").click()
    expect(page.locator("#about")).to_contain_text("model es ·")


def test_hostile_text_stays_text_and_selected_words_keep_their_place(start, visit, tmp_path):
    text = (
        "😀\x1b <img src=x onerror=window.ran=1> The mill and the old mill </script> burned.\r\nThe old mill"
    )
    posts = [
        {"id": "<b>", "author": "<i>", "text": text},
        {"id": "2", "parent": "<b>", "text": "It was lovely."},
    ]
    (tmp_path / "posts.json").write_text(json.dumps(posts))
    page = visit(start("posts.json", "en")[0] + "#tab=queue")
    page.wait_for_selector("#context .selected")
    page.evaluate("""() => {
        const walker = document.createTreeWalker(context.querySelector(".text"), NodeFilter.SHOW_TEXT);
        let last;
        while (walker.nextNode()) if (walker.currentNode.data.includes("mill")) last = walker.currentNode;
        const start = last.data.lastIndexOf("mill");
        getSelection().setBaseAndExtent(last, start, last, start + 4);
    }""")
    expect(page.locator("#options .default bdi")).to_have_text("mill")
    page.keyboard.press("Enter")
    expect(page.locator("#question")).to_have_text("There are no more questions.")
    assert answers(tmp_path, "posts.json") == [(["2", 0, 2], [["<b>", len(text) - 4, len(text)]])]
    page.keyboard.press("b")
    page.wait_for_selector(".answered")
    assert page.evaluate("window.ran") is None and page.locator("img, b, i").count() == 0


def ask(url, path, body=None, **headers):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.hostname, address.port)
    sent = {"X-Token": address.query.removeprefix("token="), "Content-Type": "application/json"} | headers
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body), sent)
    response = connection.getresponse()
    reply = response.status, response.read()
    connection.close()
    return reply


def test_only_its_own_page_is_answered(start, tmp_path):
    url, _ = start()
    assert url.startswith("http://127.0.0.1:") and ask(url, "/api/status")[0] == 200
    answer = {"thread": 0, "anaphor": ["2", 0, 4], "names": []}
    refused = [
        {"X-Token": ""},
        {"X-Token": "é"},
        {"Host": "site.example"},
        {"Origin": "http://site.example"},
        {"Origin": "null"},
    ]
    for headers in refused:
        assert ask(url, "/api/status", **headers)[0] == ask(url, "/api/answer", answer, **headers)[0] == 403
    assert ask(url, "/")[0] == 403
    for path in ("/export.csv", "/static/../export.csv", "/api/../" + LABELS):
        assert ask(url, path)[0] == 404
    faulty = [
        {"thread": 99},
        {"thread": "x"},
        {"anaphor": ["2", 0, 999]},
        {"names": 5},
        {"names": [["2", 0, 4]]},
        {"names": [["1", 4, 9]]},
        {"selected": {}},
    ]
    assert {ask(url, "/api/answer", answer | change)[0] for change in faulty} == {400}
    assert ask(url, "/api/use", {"folder": "."})[0] == 400
    assert answers(tmp_path) == []


def test_an_export_is_resolved_once_and_again_when_it_changes(start, visit, tmp_path, own_cache, cli):
    url, process = start()
    visit(url).wait_for_selector("#entities li")
    assert "has this export open" in cli("review", "export.csv", "--model", "plain").err
    process.kill()
    process.wait()
    url, process = start()
    assert json.loads(ask(url, "/api/status")[1])["resolved"] == 12
    with (tmp_path / "export.csv").open("a") as file:
        file.write('13,,kim,es,,,"cut')
    url, _ = start(tmp_path / "export.csv")
    expect(visit(url).locator("#fault")).to_contain_text("export.csv, line 14")
    assert tmp_path.name.encode() not in ask(url, "/api/status")[1]


def test_a_file_that_holds_no_labels_is_left_alone(cli, own_cache):
    shutil.copy(EXPORT, "export.csv")
    assert (
        "not a labels file" in cli("review", "export.csv", "--model", "plain", "--labels", "export.csv").err
    )
    assert Path("export.csv").read_bytes() == EXPORT.read_bytes()


def test_threads_that_came_while_the_user_was_busy_are_drawn_later(start, visit):
    page = visit(start()[0])
    expect(page.locator("#threads article")).to_have_count(5)
    expect(page.locator("#progress")).to_be_hidden()
    page.evaluate("""() => {
        document.querySelector("#threads h2").focus();
        while (threads.children.length > 1) threads.lastChild.remove();
    }""")
    # The results change once, while that heading has the focus.
    page.route("**/api/status*", lambda route: route.fulfill(json=route.fetch().json() | {"changes": 99}))
    expect(page.locator("#behind")).to_be_visible()
    assert page.locator("#threads article").count() == 1
    page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    expect(page.locator("#threads article")).to_have_count(5)
    page.unroute_all(behavior="ignoreErrors")
