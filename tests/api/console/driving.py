"""Use the console as a person would, in a real browser against a real service."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

PATIENCE_MILLISECONDS = 180_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1200, "height": 800}
at_both_widths = pytest.mark.parametrize(
    "screen", [PHONE, pytest.param(DESKTOP, marks=pytest.mark.thorough)], ids=["phone", "desktop"]
)


@contextmanager
def visiting(browser, url, refusals=(), screen=PHONE):
    """A tab that must end with no error, no dialog and no request to anywhere else.

    The console must end within the screen's width, and with no field named as the API names it.
    The browser logs each refused request as an error, so expected `refusals` are named by status.
    """
    faults = []

    def only_the_service(route):
        if route.request.url.startswith(f"{url}/"):
            return route.continue_()
        faults.append(route.request.url)
        return route.abort()

    def logged(message):
        if message.type == "error" and not any(f"of {code}" in message.text for code in refusals):
            faults.append(message.text)

    with browser.new_context(viewport=screen) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.route("http*://**", only_the_service)
        context.on("console", logged)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "dialog", lambda box: box.accept() if box.type == "confirm" else faults.append(box)
        )
        page = context.new_page()
        page.goto(f"{url}/")
        yield page
        if not page.is_closed() and page.url == f"{url}/":
            assert fits_the_screen(page)
            assert "`" not in page.locator("main").inner_text()
    assert faults == [], faults


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press_by_keyboard(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("node => node === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError("Tab does not reach it")


def shows(page, shape):
    expect(page.locator("#upload-status")).to_be_empty()
    expect(page.get_by_role("heading", name=shape)).to_be_visible()


def drop(place, *paths, on="Data files"):
    """As from a file manager: the browser itself makes the events and hands over the files."""
    target = place.locator("label.drop", has_text=on).first
    target.scroll_into_view_if_needed()
    box, page = target.bounding_box(), target.page
    point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    browser = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "data": data, **point})
    browser.detach()


def unfold(place, title):
    summary = place.locator("summary", has_text=title).first
    if not summary.evaluate("node => node.parentNode.open"):
        summary.click()


def role_of(page, column):
    return page.get_by_role("combobox", name=column, exact=True)


def typed_column(page, column):
    page.get_by_label("Another column").fill(column)
    page.keyboard.press("Enter")
    return role_of(page, column)


def choose_only(page, selector, lengths=""):
    unfold(page, "Selectors and other settings")
    expect(page.locator("#selectors :checked")).not_to_have_count(0)
    for box in page.locator("#selectors input").all():
        box.set_checked(box.get_attribute("value") == selector)
    page.get_by_label("List lengths").fill(lengths)


def run(page):
    """The job that the button submits."""
    with page.expect_response(lambda r: r.url.endswith("/jobs") and r.status == 202) as reply:
        page.get_by_role("button", name="Run the study").click()
    expect(page.get_by_role("heading", name="Studies")).to_be_focused()
    return reply.value.json()


def finished(page):
    """The newest study's card, once it has a report."""
    card = page.locator("#jobs > li").first
    expect(card.get_by_role("link", name="Open the report")).to_be_visible()
    return card


def opened_report(page):
    with page.context.expect_page() as opened:
        finished(page).get_by_role("link", name="Open the report").click()
    expect(opened.value.get_by_role("heading", name="The list to take")).to_be_visible()
    assert fits_the_screen(opened.value)
    return opened.value


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value
