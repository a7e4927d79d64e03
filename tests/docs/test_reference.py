"""What the pages say of other files and of the code is still so."""

import re
import runpy
from urllib.parse import unquote, urlsplit

import pytest

import logo_hallucination as lh
from logo_hallucination.data.configs import CONFIGS
from logo_hallucination.models.local.families import FAMILIES
from tests.docs.pages import EVERY_PAGE, MANUAL, ROOT, anchors, inline_code, links, text_of

GENERATOR = runpy.run_path(str(ROOT / "scripts" / "commands_page.py"))
COMMANDS = dict(GENERATOR["commands"]())
OPTION = r"(?<![\w-])--[a-z][a-z-]*"
OTHER_PROGRAMS_OPTIONS = {"--max-tokens"}  # Inspect's.


def test_the_page_of_commands_is_current():
    assert text_of("docs/commands.md") == GENERATOR["page"](), "Run python scripts/commands_page.py"


def leads_somewhere(page, link):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = (ROOT / page).parent / unquote(address.path) if address.path else ROOT / page
    return target.exists() and (not address.fragment or unquote(address.fragment) in anchors(target))


@pytest.mark.parametrize("page", EVERY_PAGE)
def test_every_relative_link_leads_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_a_link_to_a_missing_file_or_heading_is_noticed():
    assert leads_somewhere("docs/guides/submit.md", "../harnesses.md#hugging-faces-evaluate")
    assert not leads_somewhere("docs/guides/submit.md", "harnesses.md")
    assert not leads_somewhere("docs/guides/submit.md", "../harnesses.md#ranking")


def test_the_readme_links_to_every_page_of_the_docs():
    linked = {urlsplit(link).path for link in links("README.md")}
    assert {page for page in MANUAL if page.startswith("docs/")} <= linked


def test_a_page_that_code_or_a_card_names_exists():
    named = set()
    for pattern in ("logo_hallucination/**/*.py", "logo_hallucination/**/*.md", "benchmarks/**/*.py"):
        for file in ROOT.glob(pattern):
            named.update(re.findall(r"\bdocs/[\w/-]+\.md", text_of(file)))
    assert named and named <= set(MANUAL)


def options_of(*commands):
    found = {"--help", "--version"}
    for command in commands:
        for parameter in command.params:
            found.update(parameter.opts, parameter.secondary_opts)
    return found


@pytest.mark.parametrize("page", MANUAL)
def test_every_option_in_the_prose_exists(page):
    """After a command's name it must be that command's. On its own it may be any program's of ours."""
    benchmarks = " ".join(map(text_of, ROOT.glob("benchmarks/**/*.py")))
    anywhere = options_of(*COMMANDS.values()) | set(re.findall(OPTION, benchmarks)) | OTHER_PROGRAMS_OPTIONS
    for code in inline_code(page):
        words = code.removeprefix("logo-hallucination ").split()
        command = COMMANDS.get(" ".join(words[:2])) or COMMANDS.get(" ".join(words[:1]))
        if command or code.startswith(("--", "python benchmarks/", "python -m benchmarks.")):
            assert set(re.findall(OPTION, code)) <= (options_of(command) if command else anywhere), code


def test_the_lists_in_the_reference_are_whole():
    assert set(FAMILIES) <= set(inline_code("docs/models.md"))
    assert set(CONFIGS) <= set(inline_code("docs/datasets.md"))
    for name, wording in lh.PROMPTS.items():
        assert f"| `{name}` | {wording} |" in text_of("docs/protocol.md")
