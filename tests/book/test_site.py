"""The built book, opened in a browser. `make book` must have run."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import sync_playwright

from tests.graphs import ROOT

SITE = ROOT / "_build" / "html"
PAGES = re.findall(r"(?m)^\s*(?:- file|root): (\S+)", (ROOT / "book/_toc.yml").read_text())
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
# An unknown command is no error to MathJax: it prints the command's name in red.
BROKEN = 'mjx-merror, mjx-container mjx-mtext[style*="red"]'
PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    article.querySelectorAll("pre, code, mjx-container, style").forEach(part => part.remove());
    return article.textContent;
}"""


@pytest.fixture(scope="module")
def browser():
    found = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if found is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "Chromium is not installed"
        )
    assert SITE.is_dir(), "run `make book` first"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture
def visit(browser):
    """Open a page at phone width. Return it, and the addresses it tried to fetch from outside."""
    page, outside = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.route(
        re.compile("^https?:"), lambda route: (outside.append(route.request.url), route.abort())
    )

    def open_page(name):
        page.goto((SITE / f"{name}.html").as_uri())
        if page.locator(".math").count():
            page.wait_for_function("window.MathJax?.startup?.promise")
            page.evaluate("MathJax.startup.promise.then(() => true)")
        return page, outside

    yield open_page
    page.close()


@pytest.mark.parametrize("name", PAGES)
def test_maths_renders_offline_and_the_page_fits_a_phone_and_paper(visit, name):
    page, outside = visit(name)
    assert outside == []
    assert page.locator(BROKEN).all_text_contents() == []
    assert page.locator(".math:not(:has(mjx-container))").all_text_contents() == []
    assert re.findall(r".{0,30}(?:\$|\\[a-z]{3}|:::).{0,30}", page.evaluate(PROSE)) == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    if name.startswith("chapters/"):
        check_in_print(page)


@pytest.mark.parametrize("tex", [r"\frac{1", r"\nosuchcommand"])
def test_broken_maths_would_be_noticed(visit, tex):
    page, _ = visit("book/notation")
    page.evaluate("tex => { document.body.append(MathJax.tex2chtml(tex)) }", tex)
    assert page.locator(BROKEN).count() == 1


@pytest.mark.parametrize("name", ["08_node2vec", "12_fastrp", "13_recommendation", "17_gravity"])
def test_each_slider_changes_its_figure(visit, name):
    page, outside = visit(f"chapters/{name}")
    figure = page.locator("form.interactive")
    assert len(figure.evaluate("form => form.outerHTML").encode()) < 300_000
    sliders = figure.locator("input").all()
    assert sliders
    for slider in sliders:
        seen = set()
        for key in "Home", "End", "ArrowLeft":
            slider.press(key)
            assert figure.locator("div[data-frames]:visible").count() == 1
            seen.add(
                (
                    figure.locator("svg").screenshot(),
                    tuple(figure.locator("output").all_inner_texts()),
                )
            )
        assert (
            len({picture for picture, _ in seen}) > 1 and len({values for _, values in seen}) == 3
        )
    assert outside == []


def check_in_print(page):
    """Nothing runs off the paper, the menu is gone, and the solutions are unfolded."""
    page.set_viewport_size({"width": 670, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("window.dispatchEvent(new Event('beforeprint'))")
    parts = "article :is(pre, div.math > mjx-container, table, .output)"
    cut_off = f"""[...document.querySelectorAll("{parts}")]
        .filter(part => part.clientWidth && part.scrollWidth > part.clientWidth + 8)
        .map(part => part.textContent.slice(0, 80))"""
    assert page.evaluate(cut_off) == []
    assert not page.locator(".bd-sidebar-primary").is_visible()
    assert page.locator(".solution pre").first.bounding_box()["height"] > 10


def test_the_downloads_exist(visit):
    page, _ = visit("chapters/01_graphs")
    for kind in "workbook", "package":
        link = page.locator(f".btn-download-{kind}-button").get_attribute("href")
        assert (SITE / "chapters" / link).is_file()
    assert (
        "colab.research" not in page.content() or "url: https" in (ROOT / "_config.yml").read_text()
    )
    assert "chapters/20_your_own_graph.html" in zipfile.ZipFile(SITE.parent / "book.zip").namelist()
    stored = sum(
        path.read_text(encoding="utf-8").count('"image/png"')
        for path in ROOT.glob("chapters/*.ipynb")
    )
    assert len(list(SITE.parent.glob("figures/*.png"))) == stored


def test_an_address_turns_on_the_launch_buttons(tmp_path):
    for name in "refimpl", "data", "publishing", "book/_static":
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE", "book/references.bib":
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "chapters").mkdir()
    shutil.copy(ROOT / "chapters/01_graphs.ipynb", tmp_path / "chapters")
    settings = re.sub(
        r"(?m)^  url: .*", "  url: https://github.com/a/b", (ROOT / "_config.yml").read_text()
    )
    (tmp_path / "_config.yml").write_text(settings)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: chapters/01_graphs\n")
    build = "from jupyter_book.cli.main import main; main(['build', '.', '-qq'])"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)
    site, path = tmp_path / "_build/html", "workbooks/chapters/01_graphs.ipynb"
    page = (site / "chapters/01_graphs.html").read_text(encoding="utf-8")
    assert f"https://colab.research.google.com/github/a/b/blob/gh-pages/{path}" in page
    assert "git+https://github.com/a/b" in (site / path).read_text(encoding="utf-8")
