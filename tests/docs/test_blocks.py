"""Every code block of the manual runs as it is written, in its page's order, on the stand-ins of `conftest.py`.

A new block needs no entry here. It fails if it needs a file that no earlier block of its page writes and
`stand_ins.py` lacks, or if `shell.py` neither runs its program nor says why CI cannot.
"""

import csv
import re
from pathlib import Path

import pytest
from PIL import Image

import logo_hallucination as lh
from logo_hallucination.models.interface import DEFAULT_MODEL
from tests.docs.pages import MANUAL, blocks
from tests.docs.shell import command_lines, follow

NOT_CODE = ("text", "bibtex")


class Reader:
    """Follows one page, and fills in its placeholders as a person would."""

    def __init__(self, own_server, capsys):
        self.own_server, self.capsys = own_server, capsys
        self.printed, self.variables = "", {}

    def follow(self, language, block):
        ways = {"sh": self.shell, "bash": self.shell, "python": self.python, "csv": self.table}
        assert language in ways, f"Mark this block as one of {[*ways, *NOT_CODE]}:\n{block}"
        ways[language](block)

    def filled_in(self, code):
        code = re.sub(r"\b(MODEL|PATH_OR_REPO_ID)\b", DEFAULT_MODEL, code)
        code = re.sub(r"http://localhost:\d+/v1", self.own_server, code)
        return re.sub(r"\bID\b", lambda _: re.findall(r"Accepted as \S+ (\S+)", self.printed)[-1], code)

    def shell(self, block):
        for line in command_lines(block):
            self.printed += follow(self.filled_in(line))

    def python(self, block):
        """A comment after a `print` is a line that it must print."""
        self.capsys.readouterr()
        exec(self.filled_in(block), self.variables)
        promised = re.findall(r"^print\(.*\)  # (.*)", block, re.MULTILINE)
        assert [line for line in self.capsys.readouterr().out.splitlines() if line in promised] == promised

    def table(self, block):
        """A `metadata.csv`, which must load once it has its images."""
        names = [row["file_name"] for row in csv.DictReader(block.splitlines())]
        for shade, name in enumerate(names):
            Path("labelled", name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (32, 32), (shade, 0, 0)).save(Path("labelled", name))
        Path("labelled/metadata.csv").write_text(block)
        assert sorted(logo.id for logo in lh.load_logos("labelled").logos) == sorted(names)


def code_of(page):
    return [(language, block) for language, block in blocks(page) if language not in NOT_CODE]


@pytest.fixture
def reader(fresh_start, own_server, capsys):
    return Reader(own_server, capsys)


@pytest.mark.parametrize("page", [page for page in MANUAL if code_of(page)])
def test_a_reader_can_follow_the_page(page, reader):
    for language, block in code_of(page):
        reader.follow(language, block)


@pytest.mark.parametrize(
    ("language", "block", "failure"),
    [
        ("sh", "logo-hallucination evaluate --limitt 3", "No such option"),
        ("sh", "logo-hallucination diff runs/never-made runs/nor-this", "not a run folder"),
        ("sh", "logo-hallucination check-gpu --devise cuda", "No such option"),
        ("sh", "python benchmarks/no_such_file.py", "No such file"),
        ("sh", "make docs", "NOT_RUN"),
        ("python", "print(1 + 1)  # 3", "'3'"),
        ("", "logo-hallucination runs", "Mark this block"),
    ],
)
def test_a_wrong_block_fails(reader, language, block, failure):
    with pytest.raises(Exception, match=failure):
        reader.follow(language, block)
