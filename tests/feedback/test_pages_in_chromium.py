import shutil
import time

import pytest
from feedback_support import IMG, graded_cohort, report, save_cohort


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on any dialog, script error, refusal or request for something else."""
    trouble, pages = [], []

    def open_page(path, **settings):
        pages.append(page := browser.new_page(**settings))
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda happening: trouble.append(happening))
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


def names(page):
    return page.locator("#grid tbody tr:not([hidden]) th").all_text_contents()


def test_a_students_markup_stays_text(visit):
    page = visit(graded_cohort()[0] / "index.html")
    assert page.locator("img").count() == 0 and page.locator("script").count() == 1
    page.get_by_role("link", name=IMG).click()
    assert page.inner_text("h1") == f"double: {IMG}"
    assert "</pre><script>alert(2)</script>" in page.inner_text("main")
    assert page.locator("img, script, a").count() == 0


def test_one_click_shows_a_flagged_submissions_diff_and_evidence(visit):
    page = visit(graded_cohort()[0] / "index.html")
    case = page.locator("details", has_text="=1+1")
    assert not case.locator(".added").first.is_visible()
    page.locator("#grid tr", has_text="=1+1").get_by_role("link", name="holdout_failed").click()
    case.locator(".added", has_text="return 4").wait_for()
    assert "hidden_case" in case.inner_text()


def test_sorting_filtering_and_review_work_by_keyboard(visit, tmp_path):
    reports = {
        "Zoë": report("z", share=0.5, failed_tests=["rounds"]),
        "b": report("b", "fail", flagged=True),
        "c": report("c"),
    }
    page = visit(save_cohort(tmp_path, reports) / "index.html")

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    assert page.get_attribute(".histogram", "aria-label") == "1 at 0-9%, 1 at 70-79%, 1 at 90-100%"
    tab_to("summary")
    page.keyboard.press("Enter")
    assert page.locator(".diff").is_visible()
    tab_to("#grid th:nth-child(2) button")
    page.keyboard.press("Enter")
    assert names(page) == ["b", "Zoë", "c"]
    page.keyboard.press("Enter")
    assert names(page) == ["c", "Zoë", "b"]
    page.type("#find", "zoe")
    assert names(page) == ["Zoë"] and page.inner_text("#shown") == "1 of 3 shown"
    page.fill("#find", "")
    page.select_option("#show", label="Fails the gate assertion-floor")
    assert names(page) == ["b"]
    page.press("[data-show]", "Enter")
    assert names(page) == ["Zoë"]


@pytest.mark.parametrize("name", ["index.html", f"{IMG}/feedback.html"])
def test_pages_fit_a_phone_and_follow_the_colour_scheme(visit, name):
    page = visit(graded_cohort()[0] / name, viewport={"width": 340, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(case_ => case_.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    reds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        reds.append(int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0]))
    assert reds[0] > 200 and reds[1] < 50


def test_a_thousand_students_stay_quick(visit, tmp_path):
    reports = {f"s{n}": report(f"s{n}", share=n / 1000, flagged=n % 10 == 0) for n in range(1000)}
    index = save_cohort(tmp_path, reports) / "index.html"
    started = time.monotonic()
    page = visit(index)
    page.dblclick("#grid th:nth-child(2) button")
    page.fill("#find", "s99")
    assert names(page)[:2] == ["s999", "s998"] and len(names(page)) == 11
    assert time.monotonic() - started < 15  # a wide margin, for a busy machine
