"""The pages in Chromium, served by the real commands."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from axe_playwright_python.sync_playwright import Axe
from datasets import load_dataset
from pages import forum, running, stored
from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)><b>{{7*7}}</b>"
RUDE = "👩‍👩‍👧 zorblax sagði 🔥 að þú sért algjör asni 🤡 og pottur"
PHONE = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH; install Debian's with `apt install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    """Opens an address. No page may have a script error or ask anything of another host."""
    pages, faults = [], []

    def open_tab(address, **device):
        pages.append(page := browser.new_page(**device))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        page.goto(address)
        return page

    yield open_tab
    for page in pages:
        page.close()
    assert faults == []


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)
        page.wait_for_selector("#work:not([inert])")


def check(page):
    """It is accessible, fits its screen, and has made no element out of anyone's markup."""
    found = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert page.locator("main img, main b").count() == 0


def word(page, text):
    return page.locator(".editor .comment").get_by_text(text, exact=True)


def test_from_three_annotators_to_load_dataset(icefire, tab, tmp_path):
    settings = 'annotation = { overlap = 1, annotators = 3 }\nprivacy.always = ["pottur"]'
    forum([RUDE], f'{settings}\nprivacy.model = "none"')
    with running("annotate", "forum", "--port", 0):
        homes = icefire("invite", "forum", "a1", "a2", "a3").out.split()[::2]
        keys, mouse, phone = tab(homes[0]), tab(homes[1]), tab(homes[2], **PHONE)
        check(keys)
        annotate_by_keyboard(keys, homes[0])
        annotate_by_pointer(mouse, homes[1], "click", ["Not toxic"])
        annotate_by_pointer(phone, homes[2], "tap", ["Toxic", "Targeted", "Group"])

    with running("review", "forum", "--port", 0) as server:
        assert requests.get(server.address[:-3], timeout=30).status_code == 403
        adjudicate_and_audit(tab(server.address), server.address)
        check(tab(server.address, color_scheme="dark", **PHONE))

    icefire("build", "forum")

    def rows(config):
        splits = load_dataset("forum", config, cache_dir=tmp_path / "cache")
        return [row for split in splits.values() for row in split]

    [toxicity], [target], [rude] = rows("toxicity"), rows("insult_target"), rows("rude")
    assert toxicity["votes"] == {"not_toxic": 1, "toxic": 2}
    assert (target["label"], target["decided_by"]) == ([2], "adjudicator")
    assert rude["text"] == RUDE.replace("zorblax", "[PERSON_1]")
    assert [rude["text"][s["start"] : s["end"]] for s in rude["spans"]] == ["algjör asni 🤡"]
    assert rude["annotators"] == 3
    assert [row["task"] for row in rows("annotations") if row["context"] == ["post"]] == [
        "insult_target",
        "insult_type",
        "toxicity",
    ]
    card = Path("forum/README.md").read_text()
    assert "1 of 1 comments: a miss rate of 100.0% (95% Wilson interval 20.7% to 100.0%)" in card


def annotate_by_keyboard(page, home):
    press(page, "2")
    expect(page.get_by_text("Whom is it aimed at?")).to_be_hidden()
    press(page, "Enter")
    expect(page.get_by_text("Answer this question first.")).to_be_visible()
    press(page, "o 2 2 0 1")
    expect(page.get_by_text("Hún opnar í vor.")).to_be_visible()
    check(page)
    press(page, "Enter u")
    expect(page.get_by_text("Hún opnar í vor.")).to_be_visible()
    press(page, "Enter")
    assert [answer.labels for answer in stored(task="insult_target")] == [("individual",)]
    check(page)

    page.goto(f"{home}emotion?one-at-a-time")
    press(page, "1 2 1 Backspace 2 2 2 2 2 1")
    check(page)
    press(page, "Enter")
    assert stored(task="emotion")[0].labels == ("anger", "surprise")

    page.goto(f"{home}rude")
    press(page, "Home 2 End ArrowLeft ArrowLeft Shift+ArrowLeft Shift+ArrowLeft Enter")
    expect(page.get_by_text("Choose a label for the selected words")).to_be_visible()
    press(page, "1 Enter u Home Delete")
    check(page)
    press(page, "Enter")


def annotate_by_pointer(page, home, gesture, labels):
    def use(control):
        getattr(control, gesture)()

    page.goto(f"{home}toxicity")
    assert page.locator(":checked").count() == 0
    for label in labels:
        use(page.get_by_text(label, exact=True))
    use(page.locator("#save"))
    expect(page.get_by_text("Nothing is left")).to_be_visible()
    page.goto(f"{home}rude")
    assert "pottur" not in page.content()
    if gesture == "click":
        word(page, "algjör").drag_to(word(page, "🤡"))
    else:
        use(word(page, "🤡"))
        use(word(page, "algjör"))
    use(page.get_by_role("button", name="Insult"))
    use(page.locator("#save"))
    expect(page.get_by_text("Nothing is left")).to_be_visible()


def adjudicate_and_audit(page, home):
    check(page)
    page.goto(f"{home}tasks/toxicity")
    check(page)
    page.goto(f"{home}adjudicate/rude")
    expect(page.get_by_text("Nothing is left")).to_be_visible()
    page.goto(f"{home}adjudicate/toxicity")
    check(page)
    press(page, "2 2 3 Enter")
    expect(page.get_by_text("Nothing is left")).to_be_visible()
    page.goto(f"{home}audit/random")
    word(page, "zorblax").click()
    press(page, "1")
    check(page)
    page.get_by_role("button", name="Remove Other: pottur").click()
    press(page, "Enter")
    expect(page.get_by_text("Nothing is left")).to_be_visible()


def test_a_killed_server_loses_nothing_and_markup_stays_text(icefire, tab):
    forum([f"{MARKUP} eitt", f"tvö og þrjú {MARKUP} og meira til"], 'privacy.model = "none"')
    with Path("builders/forum.toml").open("a") as recipe:
        recipe.write(f'[tasks.odd]\nquestion = "{MARKUP}"\nguidelines = "{MARKUP}"\n')
        recipe.write(f'labels = ["{MARKUP}", "plain"]\n')
    with running("annotate", "forum", "--port", 0) as server:
        page = tab(f"{server.address}odd")
        press(page, "g")
        expect(page.locator("dialog p")).to_have_text(MARKUP)
        check(page)
        press(page, "Escape 1 f")
        page.keyboard.type(MARKUP)
        press(page, "Enter")
    assert [(answer.labels, answer.flagged) for answer in stored()] == [((MARKUP,), True)]

    press(page, "2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    page.goto("about:blank")
    with running("annotate", "forum", "--port", urlsplit(server.address).port):
        page.goto(f"{server.address}odd")
        expect(page.get_by_text("2 done, 0 left")).to_be_visible()
        page.context.set_offline(True)
        page.keyboard.press("u")
        expect(page.get_by_text("Not saved yet")).to_be_visible()
        page.context.set_offline(False)
        expect(page.get_by_label("Plain")).to_be_checked()
        expect(page.get_by_text("Not saved yet")).to_be_hidden()
        icefire("revoke", "forum", "annotator1")
        page.keyboard.press("Enter")
        expect(page.get_by_text("This link is not valid")).to_be_visible()
        check(page)

    with running("review", "forum", "--port", 0) as server:
        for path in ("", "adjudicate/odd"):
            page.goto(server.address + path)
            assert page.locator("main").inner_text().count(MARKUP) >= 3
            assert page.locator("main img, main b").count() == 0


def test_the_highlighter_names_its_colours(icefire, tab):
    with running("highlight", "--sample", "--port", 0, "--feedback", "ord@example.org") as server:
        for device in ({}, {"color_scheme": "dark", "locale": "is", **PHONE}):
            page = tab(server.address, **device)
            page.locator("textarea").fill(f"🔥 {MARKUP} Ekki hlusta á kjánana.")
            page.locator("form button").click()
            label = "Heimska" if device else "Stupidity"
            expect(page.locator("#result").get_by_title(label)).to_have_text(f"kjánana {label}")
            check(page)
