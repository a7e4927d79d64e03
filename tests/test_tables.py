import csv
import io
import json
from itertools import accumulate
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logo_hallucination import tables
from logo_hallucination.errors import LogoError
from logo_hallucination.tables import csv_text, read_table, write_csv

ROWS = [
    {"file_name": "a.png", "text": "76"},
    {"file_name": "b.png", "text": "NA"},
    {"file_name": "c.png", "text": "None"},
    {"file_name": "d.png", "text": ""},
]
PLAIN = "file_name,text\na.png,76\nb.png,NA\nc.png,None\nd.png,\n"
JSON_ROWS = [
    '{"File Name": "a.png", "text": 76, "tags": []}',
    '{"file_name": "b.png", "text": "NA"}',
    '{"file_name": "c.png", "text": "None"}',
    '{"file_name": "d.png", "text": ""}',
]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "table").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / "table", ["file_name", "text"], ["brand"])

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("file_name,text", '"File Name","TEXT"'),
        "Our logos, 2026\n\n" + PLAIN.replace("\n", "\n,\n\n"),
        '"Our" logos\n' + PLAIN,
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace("c.png", "file_name,text\nc.png"),
        "\n\n".join(JSON_ROWS),
        "[\n" + ",\n".join(JSON_ROWS) + "\n]\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == ROWS


def test_json_keeps_null_and_the_spelling_of_numbers(read):
    assert read('{"file_name": 1.10, "text": null, "brand": "a\u2028b"}') == [
        {"file_name": "1.10", "text": None, "brand": "a\u2028b"}
    ]


@given(
    texts=st.lists(st.text('a\n,[]{}"🙂', max_size=30), min_size=1, max_size=6),
    indent=st.sampled_from([None, 1]),
    is_array=st.booleans(),
    piece=st.integers(8, 60),
)
def test_json_is_read_the_same_wherever_a_piece_ends(tmp_path_factory, texts, indent, is_array, piece):
    path = tmp_path_factory.getbasetemp() / "pieces.json"
    records = [json.dumps({"text": text}, indent=indent, ensure_ascii=False) for text in texts]
    whole = "[" + ",\n\n".join(records) + "]" if is_array else "\n\n".join(records)
    lines = list(accumulate((record.count("\n") + 2 for record in records), initial=1))
    with patch.object(tables, "_PIECE", piece):
        path.write_text(whole)
        assert list(tables.numbered_rows(path, tables.Columns(["text"]))) == [
            (line, {"text": text}) for line, text in zip(lines, texts, strict=False)
        ]
        path.write_text(whole + '\n\n{"text": "cut of')
        with pytest.raises(LogoError, match=f"line {lines[-1]}: this is not valid JSON"):
            read_table(path, ["text"])


def test_parquet_gives_the_same_text_and_a_damaged_one_is_named(tmp_path):
    path = tmp_path / "table.parquet"
    pq.write_table(pa.table({"File Name": ["a", "b"], "text": [76.0, float("nan")], "tags": [[1], []]}), path)
    rows = read_table(path, ["file_name", "text"])
    assert rows == [{"file_name": "a", "text": "76"}, {"file_name": "b", "text": None}]
    with pytest.raises(LogoError, match="row 1: `tags` must be text"):
        read_table(path, ["tags"])
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(LogoError, match=r"table\.parquet is damaged"):
        read_table(path, ["file_name"])


def test_tabs_are_read_whether_or_not_their_writer_quoted(read):
    for written in ('"NORVO" it says', '"""NORVO"" it says"'):
        assert read(f"file_name\ttext\na\t{written}\n")[0]["text"] == '"NORVO" it says'


def test_half_an_emoji_does_not_spoil_a_row(read):
    assert read('{"file_name": "a", "text": "Go \\ud83d"}')[0]["text"] == "Go ?"


def test_a_very_long_answer_is_read(read):
    assert len(read(f'file_name,text\na,"{"x" * 500_000}"')[0]["text"]) == 500_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("name,label\na,b\n", "columns file_name, text"),
        ("file_name,text,Text\na,b,c\n", "more than one `text`"),
        ("file_name,text\na,b\nc\n", "line 3: there is no `text`"),
        ("file_name,text\na,b\nc,Hello, world\n", "line 3: there are more cells"),
        ('file_name,text\na,"open\nb,c\n', "line 2: a quotation mark"),
        ("file_name,text\na,é\n".encode("cp1252"), "UTF-8"),
        ('{"file_name": "a", "text": ""}\n{"file_name": "b", "te', "line 2: this is not valid JSON"),
        ('{"file_name": "a"}', "line 1: there is no `text`"),
        ('{"file_name": "a", "text": ["b"]}', "`text` must be text"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause_and_the_file(read, content, message):
    with pytest.raises(LogoError, match=f"table.*{message}"):
        read(content)


def test_a_missing_or_oversized_table_is_refused(read, tmp_path, monkeypatch):
    with pytest.raises(LogoError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv", ["id"])
    monkeypatch.setattr(tables, "LARGEST_TABLE", len(PLAIN))
    assert read(PLAIN) == ROWS
    with pytest.raises(LogoError, match="larger than the limit"):
        read(PLAIN + "\n")


def test_written_text_is_never_a_formula_and_numbers_stay_numbers():
    cells = ["=1+1", " @SUM(A1)", "-2+3", "+x", "-0.5", -3, None]
    written = list(csv.reader(io.StringIO(csv_text(["=h"], [cells]))))
    assert written == [["'=h"], ["'=1+1", "' @SUM(A1)", "'-2+3", "'+x", "-0.5", "-3", ""]]


@given(st.lists(st.text("=+-@'\",;\t\n a1é").map(str.strip)))
def test_what_is_written_is_read_back(tmp_path_factory, answers):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_csv(path, ["id", "answer"], enumerate(answers))
    assert [row["answer"] for row in read_table(path, ["id", "answer"])] == answers
