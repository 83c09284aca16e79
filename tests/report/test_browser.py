"""These tests open the report in a real browser, and run its notebooks as Jupyter does.

They use the small end-to-end run or, with REPORT_FOLDER set, the finished run in that folder.
"""

import os
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from checkout import ROOT
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright
from report.committed import front_page
from report.links import broken_links

import sparse_bandits as sb
from sparse_bandits._paper.pages.contents import PAGES

pytestmark = pytest.mark.slow

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
HTML = [name for name in PAGES if name.endswith(".html")]
PHONE, LAPTOPS = (390, 844), [(1366, 768), (1280, 800)]
RAW = (
    r"\b(?:nan|NaN|None(?! [a-z])|inf|dtype|import \w+|Traceback)\b|<[\w.]+ (?:object )?at 0x"
    r"|np\.\w+\(|\\[a-z]{3,}|\{\{|\{%"
)
# This script opens every fold and every claim's evidence, as a reader might.
UNFOLD = """() => {
    document.querySelectorAll("details").forEach(fold => fold.open = true);
    document.querySelectorAll(".cases").forEach(cases => cases.style.display = "block");
}"""
TOO_WIDE = (
    "e => e.filter(x => x.scrollWidth > x.clientWidth + 1).map(x => x.innerText.slice(0, 60))"
)


@pytest.fixture(scope="module")
def root(request):
    given = os.getenv("REPORT_FOLDER")
    return Path(given).absolute() if given else request.getfixturevalue("finished").root


@pytest.fixture(scope="module")
def claims(root):
    return sb.load(root).claims.fillna({"severity": "none"})


@pytest.fixture(scope="class")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        pytest.skip(f"none of {', '.join(BROWSERS)} is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, root):
    """Yield a function that opens a page, and check that only the report's pages are fetched."""
    context, folder, asked = browser.new_context(offline=True), root / "results/report", []
    context.on("request", lambda request: asked.append(request.url))

    def visit(name, size=LAPTOPS[0]):
        file, mark, place = name.partition("#")
        if not (folder / file).exists():
            pytest.skip(f"this run has no {file}")
        page = context.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto((folder / file).as_uri() + mark + place)
        return page

    yield visit
    context.close()
    assert [url for url in asked if not re.match(r"data:|file:.*\.html([#?].*)?$", url)] == []


def shown(page):
    return page.locator(".claim:visible").evaluate_all("e => e.map(claim => claim.id)")


class TestInABrowser:
    @pytest.mark.parametrize("name", HTML)
    def test_a_page_reads_on_a_phone(self, visit, name):
        page = visit(name, PHONE)
        page.evaluate(UNFOLD)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]
        assert page.locator("math[display=block], .wide .scroll").evaluate_all(TOO_WIDE) == []
        page.add_style_tag(content=".input, .text_cell pre { display: none; }")  # source code
        assert re.findall(RAW, page.inner_text("body")) == []
        assert page.locator("pre:visible, merror, .output_stream").count() == 0
        pictures = page.locator("img").evaluate_all("e => e.map(i => [i.alt, i.naturalWidth])")
        assert [alt for alt, width in pictures if len(alt.split()) < 5 or not width] == []
        assert page.locator("svg:not([aria-label])").count() == 0

    @pytest.mark.parametrize("name", HTML)
    def test_no_table_of_a_laptop_needs_scrolling(self, visit, name):
        page = visit(name, LAPTOPS[1])
        page.evaluate(UNFOLD)
        assert page.locator("html, .scroll").evaluate_all(TOO_WIDE) == []

    def test_the_navigation_is_the_same_everywhere_and_works(self, visit, root):
        assert broken_links(root / "results/report") == []
        page = visit("index.html")
        links = page.locator("nav.site a")
        names = links.all_inner_texts()
        for path in (root / "results/report").glob("*.html"):
            page.click(f"nav.site a[href='{path.name}']")
            page.wait_for_url(f"**/{path.name}")
            assert links.all_inner_texts() == names
            assert page.locator("[aria-current]").get_attribute("href") == path.name
            if page.evaluate("document.body.scrollHeight") > 5000:
                assert page.get_by_role("navigation", name="Contents").is_visible()

    @pytest.mark.parametrize("size", LAPTOPS)
    def test_the_outcome_is_on_the_first_screen(self, visit, tmp_path, size):
        page = visit(str(front_page(tmp_path)), size)
        box = page.locator(".outcome").bounding_box()
        assert box["y"] + box["height"] <= size[1]
        assert page.locator(".findings img").count() == page.locator(".findings li").count() > 0

    def test_the_filters_combine(self, visit, claims):
        page = visit("audit.html")
        assert shown(page) == list(claims.id)
        for key in ("verdict", "severity", "source"):
            for choice in claims[key].unique():
                page.check(f"#{key}-{choice}")
                assert shown(page) == list(claims.id[claims[key] == choice])
            page.check(f"#{key}-all")
        page.check("#verdict-contradicted")
        page.check("#severity-slip")
        assert shown(page) == list(
            claims.query("verdict == 'contradicted' & severity == 'slip'").id
        )

    def test_a_link_reaches_a_claim_that_is_filtered_out(self, visit, claims):
        page, claim = visit("audit.html"), claims.id[claims.verdict == "supported"].iloc[-1]
        page.check("#verdict-contradicted")
        assert claim not in shown(page)
        page.click(f".glance a[href='#{claim}']")
        page.locator(f"#{claim}").wait_for()
        bar, card = (page.locator(part).bounding_box() for part in (".filters", f"#{claim}"))
        assert bar["y"] + bar["height"] - 1 <= card["y"] < LAPTOPS[0][1]

    def test_a_filter_hides_a_linked_claim_and_can_be_cleared(self, visit, claims):
        claim = claims.id[claims.verdict == "supported"].iloc[0]
        page = visit(f"audit.html#{claim}")
        page.check("#verdict-contradicted")
        assert claim not in shown(page)
        page.get_by_role("button", name="Show all").click()
        assert shown(page) == list(claims.id)

    def test_a_filter_keeps_the_readers_place(self, visit, claims):
        claim = claims.id[claims.verdict == "contradicted"].iloc[3]
        page = visit("audit.html")
        page.locator(f"#{claim}").evaluate(
            "card => scrollBy(0, card.getBoundingClientRect().y - 60)"
        )
        page.check("#verdict-contradicted")
        page.wait_for_function(
            f"Math.abs(document.getElementById('{claim}').getBoundingClientRect().y - 60) < 2"
        )
        assert shown(page) == list(claims.id[claims.verdict == "contradicted"])

    def test_an_address_can_choose_the_major_findings(self, visit, claims):
        page = visit("audit.html")
        page.goto(f"{page.url}?severity=major")
        assert shown(page) == list(claims.id[claims.severity == "major"])

    def test_on_a_phone_cards_are_folded_and_figures_open(self, visit, claims):
        page = visit("audit.html#theorem-4", PHONE)
        assert page.locator(".parts").bounding_box()["height"] < 120 * len(claims)
        assert page.locator(".claim code:visible").all_inner_texts() == [
            "sparse-bandits audit theorem-4"
        ]
        links = page.locator("figure img").evaluate_all("e => e.map(i => i.parentNode.href)")
        assert {link.rpartition(".")[2] for link in links} == {"png"}

    def test_two_clicks_lead_from_a_verdict_on_the_front_page_to_its_rows(self, visit, claims):
        claim, page = claims.id[claims.verdict == "contradicted"].iloc[-1], visit("index.html")
        page.click(f".glance a[href$='#{claim}']")
        page.locator(f"#{claim}").get_by_role("link", name="Evidence").click()
        page.wait_for_url(f"**/evidence.html#{claim}")
        (cases,) = page.locator(".cases:visible").all()
        assert cases.get_attribute("id") == claim
        assert cases.get_by_role("cell", name="fails").first.bounding_box()["y"] < LAPTOPS[0][1]


def shown_tables(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output.data.get("text/html", "a figure") for output in outputs]


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("notebooks/*.ipynb")))
@pytest.mark.parametrize("folder", ["notebooks", "results/notebooks"])
def test_a_notebook_runs_from_its_own_folder(root, folder, name):
    path, executed_path = root / folder / name, root / "results/notebooks" / name
    if not (path.exists() and executed_path.exists()):
        pytest.skip(f"this run has no {folder}/{name}")
    notebook, executed = (
        nbformat.read(file, nbformat.NO_CONVERT) for file in (path, executed_path)
    )
    nbformat.validate(notebook)
    # A reader of a partial run names its studies. The default folder must be right as it is.
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    for key, value in executed.metadata.papermill.parameters.items():
        cell.source += "" if key == "folder" else f"\n{key} = {value!r}"
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, kernel, resources={"metadata": {"path": path.parent}})
    client.execute(cleanup_kc=True)
    assert shown_tables(notebook) == shown_tables(executed)
