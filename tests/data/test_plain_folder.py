import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image, ImageDraw

from logo_hallucination.data.folder_layout import split_of_table
from logo_hallucination.data.loading import MissingConfig, load_logos, load_splits
from logo_hallucination.data.plain_folder import is_table, own_splits
from logo_hallucination.data.splits import split_of
from logo_hallucination.errors import LogoError
from logo_hallucination.images.perturbations import PERTURBATIONS
from logo_hallucination.tables import write_csv

TABLE = "file_name,text,brand\n76.png,76,\nb.png,NA,None\nmore/c.png,,Öko\n"
ROWS = [("76.png", "76", "text", "76"), ("b.png", "None", "text", "NA"), ("more/c.png", "Öko", "symbol", "")]


@pytest.fixture
def folder(tmp_path):
    """`folder(table)` is a folder of three images with that `metadata.csv`."""
    (tmp_path / "more").mkdir()
    for (name, *_), ink in zip(ROWS, ("red", "green", "blue"), strict=True):
        image = Image.new("RGB", (48, 48), "white")
        ImageDraw.Draw(image).rectangle((8, 8, 40, 40), fill=ink)
        image.save(tmp_path / name)

    def with_table(table=TABLE):
        (tmp_path / "metadata.csv").write_bytes(table.encode())
        return tmp_path

    return with_table


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";"),
        TABLE.replace("file_name,text,brand", "File Name,TEXT,Brand"),
        TABLE.replace("\n", "\n,,\n\n"),
        "Our logos,,\n\n" + TABLE,
    ],
    ids=["plain", "BOM and CRLF", "semicolons", "header case", "blank rows", "title row"],
)
def test_metadata_as_spreadsheets_save_it_gives_the_same_text(folder, table):
    logos = load_logos(folder(table)).logos
    assert [(logo.id, logo.brand, logo.logo_type, logo.text) for logo in logos] == ROWS
    assert [(logo.color, logo.shape) for logo in logos] == [(c, "square") for c in ("red", "green", "blue")]


def test_a_windows_path_finds_its_image(folder):
    (logo,) = load_logos(folder("file_name,text\n.\\more\\c.png,\n")).logos
    assert (logo.brand, logo.color) == ("c", "blue")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "lists no images"),
        ("b.png,,\nb.png,,", "b.png twice"),
        (",Acme,", "line 2: there is no file_name"),
        ("76.png,76,\nb.png", "line 3: the row ends without its `text`"),
        ("gone.png,,", "gone.png: No such file"),
        ("metadata.csv,,", "metadata.csv is damaged"),
        ("more/../../b.png,,", "outside its folder"),
        ("/logos/b.png,,", "outside its folder"),
        ("C:\\logos\\b.png,,", "outside its folder"),
        ("b.png,Acme,wordmark", "b.png the logo_type 'wordmark'"),
        ("b.png,Acme,symbol", "a symbol has none"),
        ("b.png,,Hybrid", "b.png no text"),
    ],
)
def test_a_bad_row_is_named(folder, rows, message):
    with pytest.raises(LogoError, match=message):
        load_logos(folder(f"file_name,text,logo_type\n{rows}\n"))


def test_a_folder_without_a_table_says_what_to_add(tmp_path):
    with pytest.raises(LogoError, match=r"no metadata\.csv"):
        load_logos(tmp_path)


def test_a_changed_image_or_label_changes_the_hash(folder):
    hashes = [load_logos(folder()).hash, load_logos(folder(TABLE.replace("NA", "N/A"))).hash]
    Image.new("RGB", (48, 48), "black").save(folder() / "b.png")
    changed = load_logos(folder())
    assert len({*hashes, changed.hash}) == 3
    assert changed.logos[1].color == "black-white"


def test_a_plain_folder_has_the_configs_that_its_rows_allow(folder):
    rows = load_logos(folder(), "perturbed").logos
    assert [(x.original, x.perturbation) for x in rows] == [(r[0], p) for r in ROWS for p in PERTURBATIONS]
    assert all((row.covered > 0) == (row.perturbation == "occlusion") for row in rows)
    with pytest.raises(MissingConfig, match="no logo is of the type hybrid"):
        load_logos(folder(), "hybrid")


def test_fitting_gets_each_row_in_one_split(folder):
    splits = load_splits(folder())
    assert sorted(logo.id for logos in splits.values() for logo in logos) == [row[0] for row in ROWS]


def write_split(folder, table, brands):
    """An image for each brand. The first is a symbol, whose text is null where the format has one."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = [
        {"file_name": f"{n}.png", "text": brand if n else None, "brand": brand}
        for n, brand in enumerate(brands)
    ]
    for row in rows:
        Image.new("RGB", (16, 16), "red").save(folder / row["file_name"])
    if table.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist(rows), folder / table)
    elif table.endswith("jsonl"):
        (folder / table).write_text("\n".join(map(json.dumps, rows)))
    else:
        write_csv(folder / table, list(rows[0]), [list(row.values()) for row in rows])


@pytest.mark.parametrize("table", ["metadata.csv", "metadata.jsonl", "metadata.parquet"])
def test_an_imagefolder_has_the_splits_and_labels_that_datasets_gives_it(tmp_path, table, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    for name in ("training_crops_v2", "val2017", "test_set"):
        write_split(tmp_path / "logos" / "data" / name, table, [f"{name} one", f"{name} two"])
    theirs = datasets.load_dataset("imagefolder", data_dir=tmp_path / "logos", cache_dir=tmp_path / "cache")
    assert len(theirs) == 3
    for split, rows in theirs.items():
        ours = load_logos(tmp_path / "logos", split=split).logos
        assert [(x.brand, x.text) for x in ours] == [(row["brand"], row["text"] or "") for row in rows]
    assert load_logos(tmp_path / "logos").logos[0].id == "data/test_set/0.png"


def test_every_split_word_and_table_name_of_datasets_is_known():
    from datasets.data_files import SPLIT_KEYWORDS
    from datasets.packaged_modules.imagefolder.imagefolder import ImageFolder

    assert all(map(is_table, ImageFolder.METADATA_FILENAMES))
    for split, words in SPLIT_KEYWORDS.items():
        assert {split_of_table(f"my_{word}_v2") for word in words} == {str(split)}


def test_a_layout_that_datasets_misreads_is_read_or_refused(tmp_path):
    root = tmp_path / "logos [v2]"
    write_split(root / "train" / "dev tools", "metadata.csv", ["a"])
    write_split(root / "Test", "metadata.csv", ["b", "007", "NA"])
    texts = {split: [row.text for row in rows] for split, rows in own_splits(root).items()}
    assert texts == {"train": [""], "test": ["", "007", "NA"]}
    write_split(root / "extra", "metadata.csv", ["c"])
    with pytest.raises(LogoError, match=r"none for .*extra/0\.png"):
        own_splits(root)


def test_a_split_that_the_folder_lacks_is_refused(folder, tmp_path_factory):
    with pytest.raises(MissingConfig, match=r"no train split of default: it has only test"):
        load_logos(folder(), split="train")
    only_train = tmp_path_factory.mktemp("only-train")
    write_split(only_train / "Train", "Metadata.CSV", ["a"])
    with pytest.raises(MissingConfig, match=r"no test split of default: it has only train"):
        load_logos(only_train)


def test_a_table_may_give_each_row_its_split_and_fame(folder):
    table = "file_name,text,split,fame\n76.png,76,Val,\nb.png,,test,Household\nmore/c.png,,{},known\n"
    assert [(x.id, x.fame) for x in load_logos(folder(table.format("train"))).logos] == [
        ("b.png", "household")
    ]
    with pytest.raises(LogoError, match=r"none for 'more/c\.png'"):
        load_logos(folder(table.format("holdout")))
    with pytest.raises(LogoError, match=r"line 2: .* the fame 'very'"):
        load_logos(folder("file_name,text,fame\nb.png,,very\n"))


def test_fitting_keeps_a_folders_own_test_split_and_none_of_its_brands(tmp_path, capsys):
    brands = [f"brand{number}" for number in range(30)]
    write_split(tmp_path / "train", "metadata.csv", brands)
    write_split(tmp_path / "test", "metadata.csv", ["brand0", "other"])
    splits = {split: {x.brand for x in logos} for split, logos in load_splits(tmp_path).items()}
    assert splits["test"] == {"brand0", "other"}
    assert splits["validation"] == {brand for brand in brands[1:] if split_of(brand) == "validation"} != set()
    assert splits["train"] == set(brands[1:]) - splits["validation"]
    assert "train/0.png" in capsys.readouterr().err


def test_two_tables_or_one_without_text_are_refused(folder):
    with pytest.raises(LogoError, match=r"no `text` column.*logo-hallucination build"):
        load_logos(folder("file_name,brand\nb.png,Acme\n"))
    (folder() / "metadata.jsonl").touch()
    with pytest.raises(LogoError, match="two tables for the same images"):
        load_logos(folder())
