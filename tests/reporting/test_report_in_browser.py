"""The page in headless Chromium. Every test also fails on a console message or a request."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from planted_tickets import HOSTILE, tickets, topic_of

import sparktopic as st

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on the PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    page, events, path = browser.new_page(), [], tmp_path / "page.html"
    page.set_default_timeout(20_000)
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(path.as_uri()) or events.append(sent.url))

    def opened(html, fragment=""):
        path.write_text(html, "utf-8")
        page.goto(path.as_uri() + fragment)
        return page

    opened.events = events
    yield opened
    page.close()
    assert events == []


@pytest.fixture(scope="module")
def made(ticket_model, ticket_spaces):
    return st.report(ticket_model, tickets(), by="date", spaces=ticket_spaces)


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def test_sorting_and_clicking_keep_the_models_ids(visit, made, ticket_model):
    page = visit(made.html)
    assert texts(page, "#list .id") == ["2", "1", "0"]
    assert texts(page, "#topic h2 span") == ["2", ticket_model.labels[2]]
    page.click("#map [data-topic='0']")
    assert texts(page, "#topic h2 span") == ["0", ticket_model.labels[0]]
    assert page.url.endswith("#topic=0")
    page.select_option("#order", "topic")
    assert texts(page, "#list .id") == ["0", "1", "2"]
    assert texts(page, "#list b") == ticket_model.labels
    page.click("#list [data-topic='1']")
    page.keyboard.press("ArrowDown")
    assert texts(page, "#topic h2 .id") == ["2"]
    page.click("#next-topic")
    assert texts(page, "#topic h2 .id") == ["0"]


def test_the_slider_moves_a_shared_word_down(visit, made, ticket_model):
    river = topic_of(ticket_model, "river")
    page = visit(made.html, f"#topic={river}")
    page.focus("#relevance")
    page.keyboard.press("End")
    frequent = texts(page, "#words .word")
    assert frequent[:10] == ticket_model.describe()[river]["words"]
    page.keyboard.press("Home")
    assert texts(page, "#words .word").index("bank") > frequent.index("bank")
    assert set(texts(page, "#documents mark")) >= {"river", "water"}


def test_search_finds_forms_of_a_word_and_its_senses(visit, made, ticket_model):
    page = visit(made.html)
    page.keyboard.press("/")
    page.keyboard.type("Banks")
    homes = {str(topic_of(ticket_model, word)) for word in ("river", "money")}
    assert set(texts(page, "#found .hits .id")) == homes
    assert page.locator("#map .faded").count() == 1
    assert page.locator("#found .sense").count() == 2
    for query, word in [("OPERA", "ópera"), ("mortg", "mortgage"), ("otter heron", "otter")]:
        page.fill("#search", query)
        page.keyboard.press("Enter")
        assert texts(page, "#topic h2 .id") == [str(topic_of(ticket_model, word))]
    page.fill("#search", "zebra")
    assert texts(page, "#found h2") == ["No topic has “zebra”"]
    page.keyboard.press("Escape")
    assert page.locator("#found").is_hidden() and not page.locator(".faded").count()


def test_time_shows_when_a_topic_was_written_about(visit, made, ticket_model):
    page, river = visit(made.html), topic_of(ticket_model, "river")
    page.click("text=Over time")
    chart = page.locator(f"#groups [data-topic='{river}']")
    heights = [each.bounding_box()["height"] for each in chart.locator(".columns i").all()]
    assert min(heights[:4]) > 50 and max(heights[5:]) < 5
    chart.locator(".columns span").first.hover()
    assert "2024-01-01: " in chart.inner_text()
    chart.locator(".link").click()
    assert texts(page, "#topic h2 .id") == [str(river)]
    page.click("text=Word senses")
    page.click("#senses .chip >> text=bank")
    assert page.locator("#senses .sense").count() == 2


def test_users_text_stays_text_and_fits_a_phone(visit, ticket_model):
    frame = tickets().assign(**{HOSTILE: HOSTILE[:38], "id": HOSTILE[:50]})
    model = replace(ticket_model, names={2: HOSTILE, 1: "x" * 300})
    page = visit(st.report(model, frame, by=HOSTILE, title=HOSTILE).html)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.title() == page.inner_text("h1") == texts(page, "#topic h2 span")[1] == HOSTILE
    assert HOSTILE in texts(page, ".document b")[0]
    page.click("#list [data-topic='1']")
    page.fill("#search", HOSTILE)
    for view in ("topics", "about", "groups"):
        page.click(f"[data-view={view}]")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert texts(page, ".heatmap thead th") == [HOSTILE[:38]]
    assert not page.locator("img").count() and page.evaluate("window.attacked") is None


def test_the_policy_stops_other_scripts_and_loads(visit, made):
    intruders = "<script>window.attacked = 1</script><img src='beside.png'></body>"
    page = visit(made.html.replace("</body>", intruders))
    assert page.evaluate("window.attacked") is None
    assert sum("Content Security Policy" in event for event in visit.events) == 2
    visit.events.clear()


def test_a_duplicate_links_to_its_original(visit, ticket_model):
    copies = [0, 1, 2, 2]
    model = replace(
        ticket_model,
        counts=np.ascontiguousarray(ticket_model.counts[:, copies] * np.float32([1, 1, 0.7, 0.3])),
        alpha=ticket_model.alpha[copies],
        shared_use=np.eye(4),
    )
    page = visit(st.report(model, tickets(), documents=False).html)
    page.select_option("#order", "flags")
    page.click("#list .row")
    assert texts(page, "#topic h2 .id") == ["3"]
    page.click("#topic .notice .link")
    assert texts(page, "#topic h2 .id") == ["2"]


def test_a_notebook_shows_the_working_page(visit, made):
    cell = f"<!DOCTYPE html><meta charset=utf-8>{made._repr_html_()}"
    frame = visit(cell).frame_locator("iframe")
    frame.locator("#list [data-topic='0']").click()
    assert frame.locator("#topic h2 .id").inner_text() == "0"
