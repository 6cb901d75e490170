"""The page as headless Chromium draws it, driven by mouse and keyboard."""
import os
import shutil

import pytest
from centre import HEADER, RULES as CENTRE_RULES, USUAL, label, night, night_rows, report, write_rows
from support import annotate, export, retag, write
from test_report import RULES, SWEEP, timed_calls, two_results

pytestmark = pytest.mark.full

MARKUP = ['</script><script>document.title="ran"</script> pay $5', "<!--<script> pay my bill", '<img src=x onerror="document.title=`ran`">',
          "😀 \u202epay $40 in Montréal &amp; \u2028 more"]
TAB, ENTER, ESCAPE, END, DOWN = "\ue004", "\ue007", "\ue00c", "\ue010", "\ue015"  # as WebDriver has them


class Browser:
    def __init__(self, webdriver, driver):
        self.webdriver, self.driver = webdriver, driver

    def value(self, expression):
        """Any error of the page fails."""
        value = self.driver.execute_script(f"""const all = selector => [...document.querySelectorAll(selector)];
            const texts = selector => all(selector).map(node => node.textContent); return {expression};""")
        assert self.driver.get_log("browser") == []
        return value

    def drawn(self, page, expression="true", width=1280):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        self.driver.get(page.as_uri())
        return self.value(expression)

    def click(self, selector, text=""):
        self.value(f"all({selector!r}).find(node => node.textContent.includes({text!r}))").click()

    def press(self, *keys):
        self.webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        return self.value("document.activeElement.textContent")

    def tab_to(self, text):
        assert any(self.press(TAB).strip() == text for _ in range(80))

    def overflows(self):
        return self.value("[document.documentElement, ...all('dialog')].some(node => node.scrollWidth > node.clientWidth)")


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    if shutil.which("chromedriver") is None:
        pytest.skip("needs chromium and its driver")
    options = webdriver.ChromeOptions()
    for argument in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
                     "--disable-sync", *["--no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options) as driver:
        yield Browser(webdriver, driver)


@pytest.fixture(scope="module")
def morning(tmp_path_factory):
    """The page of a night with a new topic and a careless agent, and that night's calls."""
    folder = tmp_path_factory.mktemp("morning")
    earlier = [night(folder, day, 400) for day in range(3)]
    tonight = night(folder, 3, 440, mix={**USUAL, "app": 10}, careless="agent3")
    retag("discover", tonight, "--against", *earlier, "-o", folder / "topics.h5", fast=True)
    report(tonight, folder / "topics.h5", "--against", *earlier, page=folder / "a.html")
    return folder / "a.html", export(tonight, "--calls", fast=True)


def raising(calls, flag):
    return {call["call"]: call for call in calls if flag in [raised["name"] for raised in call["flags"]]}


def test_it_opens_on_what_changed_and_a_click_shows_the_calls(browser, morning):
    page, calls = morning
    assert browser.drawn(page, "[texts('h1'), all('section')[0].id]") == [["Thursday 9 January 2031"], "news"]
    card = browser.value("texts('.news')[0]")
    assert card.startswith("New Topic") and f"{sum(call['reason'] is None for call in calls)} calls" in card and "login" in card
    browser.click(".news")
    assert all("login" in text for text in browser.value("texts('[role=tab]')"))
    browser.click("dialog .close")

    browser.click("#flags button", "no_offer")
    for place in range(3):
        browser.value(f"all('[role=tab]')[{place}]").click()
        [name], speakers, times, evidence = browser.value("[texts('.transcript h3'), texts('.who'), texts('.when'), all('.turn').map(node => node.matches('.evidence'))]")
        [turns] = [flag["turns"] for flag in raising(calls, "no_offer")[name]["flags"] if flag["name"] == "no_offer"]
        assert (speakers, times[:2], evidence) == (["agent", "customer"] * 2, ["0:00", "0:04"], [turn in turns for turn in range(4)])
    browser.click("dialog .close")
    browser.click("#reasons button", "pay")
    [[text, shown]] = browser.value("all('dialog mark').map(node => [node.textContent, node.dataset.label])")
    assert shown.startswith(f"amount = {text[1:]}")


def test_all_of_it_works_by_keyboard(browser, morning):
    page, calls = morning
    browser.drawn(page)
    browser.tab_to("hold")
    first = browser.press(ENTER)
    assert browser.value("document.activeElement.role") == "tab"
    for key in (DOWN, END):
        focused = browser.press(key)
        [name] = browser.value("texts('.transcript h3')")
        assert focused != first and focused.startswith(name) and name in raising(calls, "hold")
    assert "of silence" in browser.press(TAB)
    assert browser.press(ESCAPE) == "hold" and browser.value("all('dialog[open]')") == []

    browser.tab_to("support")
    browser.press(ENTER)
    support = [call for call in calls if call["columns"]["queue"] == "support"]
    assert browser.value("[document.activeElement.id, texts('.tile b')[0]]") == ["scope", str(len(support))]
    browser.tab_to("hold")
    browser.press(ENTER)
    assert set(browser.value("texts('[role=tab] b')")) <= set(raising(support, "hold"))
    browser.press(ESCAPE)
    browser.tab_to("queueagent")
    browser.press(DOWN)
    browser.tab_to("no_notice")
    browser.press(ENTER)
    assert browser.value("texts('.groups tbody td')[0]") == "agent3"


@pytest.mark.parametrize("width", [1280, 380])
def test_hostile_text_in_every_field_stays_text(tmp_path, browser, width):
    hostile = [*MARKUP, "__proto__", "constructor", "\"'><svg/onload=alert(1)>", "x" * 300, "a" + "\u0301" * 60, "=1+1 ${x} %s%n", "שלום \x01"]
    tag = "</script><i>"
    rules = CENTRE_RULES + f"intent {tag}: script\nintent __proto__: proto\nflag constructor: intent.{tag}\n"
    for day in (0, 1):
        rows = [[f"{hostile[i // 4 % 11]}{row[0]}", *row[1:3], row[3] if i % 4 else hostile[i // 4 % 7], hostile[i // 4 % 11], hostile[i // 4 % 5],
                 hostile[i // 4 % 3], f"{row[7]} {hostile[i // 4 % (2 + 9 * day)]}"] for i, row in enumerate(night_rows(day, 66))]
        source = write_rows(tmp_path / f"<b>{day}.csv", rows, [*HEADER[:4], MARKUP[0], "__proto__", MARKUP[2], "text"])
        results = [tmp_path / "<u>0.h5", label(source, tmp_path / f"<u>{day}.h5", rules=rules)]
    retag("discover", results[1], "--against", results[0], "-o", tmp_path / "<s>.h5", fast=True)
    report(*results, tmp_path / "<s>.h5", page=tmp_path / "a.html")
    made = "all('img, body script:not(body > script), i:not(.legend i), u, s, [onload], [onerror]').length + performance.getEntriesByType('resource').length"
    assert browser.drawn(tmp_path / "a.html", made, width) == 0 and not browser.overflows()
    assert tag in browser.value("texts('#reasons button')") and set(browser.value("all('optgroup').map(node => node.label)")) == {MARKUP[0], "__proto__", MARKUP[2]}
    seen = browser.value(f"""all('[aria-haspopup]').flatMap(opener => (opener.click(), all('[role=tab]').slice(0, 4).map(tab => (tab.click(),
        [texts('.transcript h3')[0], texts('.turn .said'), texts('.who'), {made}, all('dialog').some(node => node.scrollWidth > node.clientWidth)]))
        .concat((all('dialog').forEach(node => node.remove()), []))))""")
    assert len(seen) > 50
    for name, said, speakers, elements, overflows in seen:
        assert (elements, overflows) == (0, False)
        assert any((said, speakers[1:]) == ([row[7] for row in rows[i:i + 4]], [row[3] for row in rows[i + 1:i + 4]]) and rows[i][0].startswith(name.rstrip("…"))
                   for i in range(0, len(rows), 4))
    assert browser.value(f"[...scope.options].map((_, i) => (scope.selectedIndex = i, scope.onchange(), {made}))") == [0] * 20
    assert browser.value("document.title") == "Tuesday 7 January 2031 - retag report"


def test_it_says_which_flags_an_edit_changed(tmp_path, browser):
    old = night(tmp_path, 0, 100)
    report(old, label(tmp_path / "0.csv", tmp_path / "new.h5", rules=CENTRE_RULES.replace("30 seconds", "90 seconds")), page=tmp_path / "a.html")
    assert any(text.startswith("hold cleared") for text in browser.drawn(tmp_path / "a.html", "texts('#changes td')"))
    assert f"{len(raising(export(old, '--calls', fast=True), 'hold'))} calls had other labels" in browser.value("texts('#news')[0]")


def test_it_draws_an_empty_night_and_lone_rows(tmp_path, browser):
    report(night(tmp_path, 0, 200), night(tmp_path, 1, 0), page=tmp_path / "a.html")
    assert "0 calls; was 200" in browser.drawn(tmp_path / "a.html", "texts('.news')[0]")
    browser.click(".news")
    assert "none to show" in browser.value("texts('dialog')[0]")
    report(*two_results(tmp_path), page=tmp_path / "a.html")
    assert "no earlier night" in browser.drawn(tmp_path / "a.html", "texts('#news')[0]")
    browser.click("#reasons button", "pay_bill")
    assert browser.value("texts('.turn .chip')") == ["pay_bill"]


def test_it_shows_callers_text_as_text_and_finds_it(tmp_path, model, browser):
    timed_calls(tmp_path / "calls.csv", 300, 9)
    rows = annotate("--model", model, tmp_path / "calls.csv", write(tmp_path / "<b>.txt", "".join(f"needle {text}\n" for text in MARKUP)),
                    output=tmp_path / "<i>.h5", fast=True)[-len(MARKUP):]
    report(tmp_path / "<i>.h5", page=tmp_path / "a.html")
    seen = browser.drawn(tmp_path / "a.html", """(search.value = "NEEDLE", search.oninput(), {
        title: document.title, sections: all("section").map(node => node.id), made: all("img, main script, h1 i, td b").length,
        fetched: performance.getEntriesByType("resource").length, shaded: all("#examples [title^=attention]").length,
        rows: all("#examples .said").map(node => [node.textContent, [...node.querySelectorAll("mark")].map(mark => mark.textContent)])})""")
    assert seen["sections"] == ["overview", "intents", "confidence", "time", "slots", "rules", "examples"]
    assert (seen["title"], seen["made"], seen["fetched"]) == ("<i>.h5 - retag report", 0, 0) and seen["shaded"] > 0
    assert dict(seen["rows"]) == {row["text"]: [slot["text"] for slot in row["slots"]] for row in rows}


def test_it_draws_a_pair_a_model_a_sweep_and_no_rows(tmp_path, model, browser):
    data = report(*two_results(tmp_path), model, SWEEP, "--gold", write(tmp_path / "gold.csv", 'text,intent\n"Hi, I\'d like to pay $84.50 on Friday.",pay_bill\n'),
                  page=tmp_path / "a.html")
    seen = browser.drawn(tmp_path / "a.html", """{points: all("#training polyline")[0].points.length, cells: all("#scores td[title]").filter(node => node.textContent)
        .map(node => node.title), moves: all("#changes td").map(node => node.textContent), tables: all("#sweep table").length}""")
    assert (seen["points"], seen["tables"]) == (len(data["model"]["epochs"]), len(data["sweep"]["tables"]))
    assert seen["cells"] == ["pay_bill → outage"] and "pay_bill → outage" in seen["moves"]
    retag("annotate", *RULES, write(tmp_path / "none.txt", ""), "-o", tmp_path / "none.h5")
    report(tmp_path / "none.h5", page=tmp_path / "none.html")
    assert browser.drawn(tmp_path / "none.html", 'all(".figures b")[0].textContent') == "0"
