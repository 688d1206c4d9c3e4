"""The Sphinx extension that offers the downloads, and turns on launch buttons given an address."""

import shutil
from pathlib import Path
from typing import Any

from publishing import downloads
from publishing.downloads import WORKBOOKS

SITE_BRANCH = "gh-pages"  # the workflow in .github puts the built site there


def setup(app: Any) -> dict[str, bool]:
    """Connect to Sphinx."""
    app.connect("config-inited", configure_launch)
    app.connect("html-page-context", offer_downloads, priority=600)  # after the theme's buttons
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True}


def configure_launch(_: Any, config: Any) -> None:
    """Point Colab at the workbooks of the published site, since they install the package."""
    options = config.html_theme_options
    address = options["repository_url"] = _address(config)
    if address.startswith("https://github.com/"):
        options["launch_buttons"]["colab_url"] = "https://colab.research.google.com"
        options.update(repository_branch=SITE_BRANCH, path_to_docs=WORKBOOKS)
    options["use_repository_button"] = bool(address)


def offer_downloads(app: Any, page: str, _: str, context: dict[str, Any], __: Any) -> None:
    """Add the workbook and the wheel to a chapter's download menu."""
    if not page.startswith("chapters/"):
        return
    files = {
        "workbook": (f"{page}.ipynb", "The notebook with blanks in place of the solutions"),
        "package": (downloads.wheel_name(Path(app.srcdir)), "The package, to install with pip"),
    }
    (menu,) = [b for b in context["header_buttons"] if b.get("label") == "download-buttons"]
    menu["buttons"] += [
        {
            "type": "link",
            "url": context["pathto"](f"{WORKBOOKS}/{file}", 1),
            "text": text,
            "tooltip": tooltip,
            "icon": "fas fa-pen" if text == "workbook" else "fas fa-box",
            "label": f"download-{text}-button",
        }
        for text, (file, tooltip) in files.items()
    ]


def write_downloads(app: Any, error: Exception | None) -> None:
    """Write the workbooks and the wheel into the site, and the figures and a zip beside it."""
    if error is not None or app.builder.format != "html":
        return
    root, site, address = Path(app.srcdir), Path(app.outdir), _address(app.config)
    owner, _, name = address.removeprefix("https://github.com/").partition("/")
    pages = f"https://{owner}.github.io/{name}" if address.startswith("https://github.com/") else ""
    downloads.write_workbooks(root, site, address, app.config.html_baseurl.rstrip("/") or pages)
    downloads.write_wheel(root, site / WORKBOOKS)
    downloads.write_figures(root, site.parent / "figures")
    (site / ".nojekyll").touch()  # or GitHub Pages drops the folders that start with _
    shutil.make_archive(str(site.parent / "book"), "zip", site)


def _address(config: Any) -> str:
    return (config.html_theme_options.get("repository_url") or "").rstrip("/").removesuffix(".git")
