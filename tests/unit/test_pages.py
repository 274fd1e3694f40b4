"""The commands and code in the README and in docs/ do what those pages say."""

import pytest
from pages import PAGES, run_page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path):
    run_page(page, tmp_path)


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
