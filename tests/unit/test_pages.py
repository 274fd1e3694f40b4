"""The commands and code in the README and in docs/ do what those pages say."""

import re

import function_page
import pass_page
import pytest
from pages import PAGES, ROOT, run_page


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_examples_run_as_shown(page, tmp_path):
    run_page(page, tmp_path)


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_paths_lead_somewhere(page):
    prose = prose_of(page)
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / (file or page.name)
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (file, anchor)
    for folder, rest in re.findall(r"(?<=[` ])(\w+)/([\w./]*)`", prose):
        assert not (ROOT / folder).is_dir() or (ROOT / folder / rest).exists(), (folder, rest)


def test_the_index_lists_every_page():
    index = (ROOT / "docs/README.md").read_text(encoding="utf-8")
    pages = [page.relative_to(ROOT / "docs").as_posix() for page in ROOT.glob("docs/*/*.md")]
    assert pages and not [page for page in pages if f"({page})" not in index]


def test_the_page_of_passes_is_current():
    assert pass_page.PAGE.read_text(encoding="utf-8") == pass_page.pass_page(), "run `make docs`"


def test_the_page_of_functions_is_current():
    text = function_page.PAGE.read_text(encoding="utf-8")
    assert text == function_page.function_page(), "run `make docs`"


@pytest.mark.parametrize(
    "block",
    [
        "console\n$ echo one\ntwo\n",
        "console\n$ false\n",
        "console\n$ echo error: none\nerror: none\n",
        "python\nassert 1 == 2\n",
        "pycon\n>>> 1 + 1\n3\n",
    ],
)
def test_a_wrong_page_fails(block, tmp_path):
    (page := tmp_path / "page.md").write_text(f"Text.\n\n```{block}```\n")
    with pytest.raises(AssertionError):
        run_page(page, tmp_path)
