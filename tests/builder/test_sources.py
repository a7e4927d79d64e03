"""Listing and cropping, before any label is proposed."""

import os
import shutil
import zipfile
from collections import Counter

import pytest
from PIL import Image

from logo_hallucination.builder import source_kinds
from logo_hallucination.builder.annotations.pairing import NO_IMAGE
from logo_hallucination.builder.crops import sample_crops
from logo_hallucination.builder.report import BuildReport
from logo_hallucination.builder.review_folder import ReviewFolder
from logo_hallucination.errors import LogoError
from logo_hallucination.images.image_files import MAX_BYTES
from tests.logo_sources import BOX, add_pair, annotation, drawn, encoded, hub_copy, small_tree, zipped


@pytest.fixture
def review(tmp_path):
    return ReviewFolder(tmp_path / "out")


@pytest.fixture
def crops(review):
    def run(source, size=None, seed=0):
        report = BuildReport(source=str(source))
        with source_kinds.open_source(source, report) as opened:
            return list(sample_crops(opened, review, report, size, seed)), report

    return run


@pytest.fixture
def tree(tmp_path):
    return tmp_path / "tree"


def test_the_folder_the_zip_and_the_hub_copy_give_the_same_logos(crops, tree, tmp_path, monkeypatch):
    import datasets

    from tests.loopback_hub import LoopbackHub

    expected, _ = crops(small_tree(tree))
    assert len(expected) == 6
    assert crops(zipped(tree, tmp_path / "LogoDet-3K.zip"))[0] == expected

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr(datasets.config, "USE_PARQUET_EXPORT", False)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    copy = hub_copy(tree, tmp_path / "copy")
    assert set(crops(copy)[0]) == set(expected)
    with LoopbackHub(tmp_path / "hub") as hub, hub.in_process(user="owner"):
        from huggingface_hub import HfApi, constants

        monkeypatch.setattr(datasets.config, "HF_ENDPOINT", constants.ENDPOINT)
        HfApi().create_repo("owner/LogoDet-3K", repo_type="dataset")
        HfApi().upload_folder(repo_id="owner/LogoDet-3K", repo_type="dataset", folder_path=copy)
        assert set(crops("owner/LogoDet-3K")[0]) == set(expected)
        with pytest.raises(LogoError, match="owner/absent cannot be loaded"):
            crops("owner/absent")


def test_variants_of_a_brand_are_merged(crops, tree):
    add_pair(small_tree(tree), "Route-66/1", drawn("Route"))
    brands = Counter(logo.brand for logo in crops(tree)[0])
    assert brands == {"Orbit": 2, "Melon": 1, "76": 1, "Harbor": 1, "Kestrel": 1, "Route-66": 1}


def test_each_fault_is_reported_by_name_and_the_rest_is_kept(crops, review, tree):
    add_pair(tree, "Good/1", drawn("Good"), [("good-1", (0, 0, 301, 160))])
    add_pair(tree, "Bad/1", drawn("a")).unlink()
    add_pair(tree, "Bad/2", drawn("b")).with_suffix(".xml").unlink()
    add_pair(tree, "Bad/3", drawn("c")).with_suffix(".xml").write_text("<annotation><object>")
    entity = '<!DOCTYPE a [<!ENTITY e "e">]><annotation>&e;</annotation>'
    add_pair(tree, "Bad/4", drawn("d")).with_suffix(".xml").write_text(entity)
    add_pair(tree, "Bad/5", drawn("e")).write_bytes(encoded(drawn("e"))[:700])
    add_pair(tree, "Bad/6", drawn("f")).with_suffix(".xml").write_text(annotation([]))
    add_pair(tree, "Bad/7", drawn("g")).with_suffix(".xml").write_text(annotation([("Bad", BOX)], (160, 300)))
    boxes = [(5, 5, 6, 90), (90, 90, 10, 10), (400, 0, 500, 90), (200, 0, 300, 40), (0, "nan", 9, 9)]
    add_pair(tree, "Bad/8", drawn("h"), [*(("Bad", box) for box in boxes), ("Pepsi", BOX)])

    (kept,), report = crops(tree)
    assert (kept.brand, review.picture(kept).image().size) == ("Good", (300, 160))
    files = {why: [name.split()[0].split("/")[-1] for name in names] for why, names in report.dropped.items()}
    (cause,) = [
        why for why in files if why.startswith("it cannot be read as an image: image file is truncated")
    ]
    assert files == {
        cause: ["5.jpg"],
        NO_IMAGE: ["1.xml"],
        "no table or annotation names it": ["2.jpg"],
        "broken or oversized XML": ["3.xml", "4.xml"],
        "no box": ["6.xml"],
        "its annotation describes an image of another size": ["7.jpg"],
        "under 16 pixels wide or high": ["8.jpg"] * 3,
        "blank": ["8.jpg"],
        "broken box": ["8.xml"],
        "names another brand": ["8.jpg"],
    }


def test_an_image_past_the_limit_is_dropped_with_the_limit(crops, tree):
    (tree / "Acme").mkdir(parents=True)
    for name in ("img_0.png", "img_1.png"):
        with (tree / "Acme" / name).open("w") as file:
            file.truncate(MAX_BYTES + 1)
    ((reason, names),) = crops(tree)[1].dropped.items()
    assert (reason, len(names)) == ("it is larger than the limit of 100 MB for such a file", 2)


def test_zip_entries_that_point_outside_or_are_damaged_are_named_and_skipped(crops, tree, tmp_path):
    path = zipped(small_tree(tree), tmp_path / "logos.zip")
    outside = ["../up.jpg", "/root.jpg", "a\\..\\..\\b.jpg", "C:/drive.jpg"]
    with zipfile.ZipFile(path, "a") as archive:
        for name in [*outside, "__MACOSX/LogoDet-3K/._1.jpg"]:
            archive.writestr(name, encoded(drawn("Out")))
    path.write_bytes(path.read_bytes().replace(b"<name>Melon", b"<name>Lemon"))
    kept, report = crops(path)
    assert len(kept) == 5
    assert report.dropped == {
        "points outside the archive": outside,
        "broken or oversized XML": ["LogoDet-3K/Food/Melon/1.xml"],
    }


def test_repeats_are_dropped_and_similar_logos_are_not(crops, tree):
    first = add_pair(tree, "Acme-1/1", drawn("Acme"))
    shutil.copytree(first.parent, tree / "Food" / "Acme-2")
    add_pair(tree, "Acme-3/1", drawn("Acme"), [("Acme", (25, 22, 270, 140))])
    add_pair(tree, "Beta/1", drawn("Beta"))
    add_pair(tree, "Beta/2", drawn("Beta").resize((600, 320)), [("Beta", [2 * edge for edge in BOX])])
    add_pair(tree, "Beta/3", drawn("Bets"))
    add_pair(tree, "Beta/4", drawn("Beta", color="darkred"))
    kept, report = crops(tree)
    assert Counter(logo.brand for logo in kept) == {"Acme": 1, "Beta": 3}
    assert {why: len(names) for why, names in report.dropped.items()} == {"duplicate": 2, "near duplicate": 1}


def test_a_sample_is_seeded_spread_over_brands_and_grows_by_adding(crops, tree):
    for number in range(12):
        add_pair(tree, f"Big/{number}", drawn(f"{number}" * 3))
    for brand in ("One", "Two", "Three"):
        add_pair(tree, f"{brand}/1", drawn(brand))
    sample, report = crops(tree, size=4)
    assert {logo.brand for logo in sample} == {"Big", "One", "Two", "Three"}
    assert report.not_sampled == 11
    assert crops(tree, size=8)[0][:4] == sample
    assert len({logo.id for seed in range(4) for logo in crops(tree, 4, seed)[0]}) > 4


def test_a_plain_folder_takes_brands_from_names_and_shows_transparent_logos(crops, review, tree):
    (tree / "nike").mkdir(parents=True)
    drawn("one").save(tree / "nike" / "1.PNG")
    drawn("two", size=(3000, 1500)).save(tree / "76.jpg")
    white = Image.new("RGBA", (300, 160), "white")
    white.putalpha(drawn("three").convert("L").point(lambda value: 255 - value))
    white.save(tree / "nike" / "Air Max.png")
    (tree / "notes.txt").write_text("not a logo")
    kept, report = crops(tree)
    assert {x.id: x.brand for x in kept} == {
        "nike/1.PNG": "nike",
        "76.jpg": "76",
        "nike/Air Max.png": "nike",
    }
    assert max(review.picture(logo).image().width for logo in kept) == 1024
    assert report.dropped == {"unused annotation file": ["notes.txt"]}


def test_numbered_copies_of_a_loose_image_are_one_brand(crops, tree):
    tree.mkdir()
    brands = {
        **dict.fromkeys(["norvo.png", "norvo_01.png", "norvo (2).jfif", "norvo-3_png.rf.0e92.jpg"], "norvo"),
        **{"Formula 1.png": "Formula 1", "img_0.png": "img_0", "img_1.png": "img_1"},
    }
    for number, name in enumerate(brands):
        drawn(str(number) * 5).save(tree / name)
    with source_kinds.open_source(tree, BuildReport(source="")) as opened:
        assert {item.file: item.brand for item in opened.items} == brands


def test_a_zip_that_does_not_flag_its_names_as_utf8_keeps_their_accents(crops, tmp_path):
    archive = tmp_path / "logos.zip"
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("Nestl##/1.png", encoded(drawn("one"), "PNG"))
    archive.write_bytes(archive.read_bytes().replace(b"Nestl##", "Nestlé".encode()))
    assert [logo.brand for logo in crops(archive)[0]] == ["Nestlé"]


def test_a_folder_that_cannot_be_listed_is_reported(crops, tree, monkeypatch):
    (tree / "locked").mkdir(parents=True)
    drawn("one").save(tree / "norvo.png")
    scandir = os.scandir

    def refusing(path):  # Permissions would not stop root.
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert crops(tree)[1].dropped == {"a folder that cannot be listed": ["locked"]}


def test_metadata_gives_the_labels_and_says_which_images_belong(crops, tree):
    tree.mkdir()
    for name in ("a", "b", "stray"):
        drawn(name * 3).save(tree / f"{name}.png")
    (tree / "metadata.csv").write_text("\ufeffFile_Name;Text;Brand\na.png;NA;None\nb.png;;\ngone.png;x;\n")
    kept, report = crops(tree)
    assert {(x.brand, x.logo_type, x.text) for x in kept} == {("None", "text", "NA"), ("b", "symbol", "")}
    assert report.dropped == {"missing image": ["gone.png"], "no table or annotation names it": ["stray.png"]}


def test_every_file_that_is_not_used_is_named_and_linked_folders_are_read(crops, tree, tmp_path):
    for folder in (tree / "Acme", tmp_path / "elsewhere"):
        folder.mkdir(parents=True)
        drawn(folder.name).save(folder / "img_0.png")
    (tree / "Beta").symlink_to(tmp_path / "elsewhere")
    (tree / "Acme" / "loop").symlink_to(tree)
    (tree / "annotations.xml").write_text('<annotations><image name="img_0.png"/></annotations>')
    (tree / "Acme" / "img_0.txt").write_text("ACME")
    (tree / "Acme" / "master.psd").touch()
    (tree / "README.md").touch()
    kept, report = crops(tree)
    assert {x.id: x.brand for x in kept} == {"Acme/img_0.png": "Acme", "Beta/img_0.png": "Beta"}
    assert report.dropped == {
        "unused annotation file": ["Acme/img_0.txt", "annotations.xml"],
        "not a format that is read": ["Acme/master.psd"],
    }


@pytest.mark.parametrize(
    ("name", "brands"),
    [
        ("imagefolder-jsonl", {("Norvo Foods", "NORVO"), ("Kelta Bank", "KELTA")}),
        ("imagefolder-splits", {("Norvo Foods", "NORVO"), ("Kelta Bank", "KELTA")}),
        *((name, {("Norvo Foods", None), ("Kelta Bank", None)}) for name in ("voc", "coco", "yolo")),
        ("brand-folders", {("Norvo Foods", None), ("Kelta Bank", None)}),
        ("phone", {("norvo", None), ("kelta", None)}),
    ],
)
def test_files_as_users_bring_them(crops, shared_data, name, brands):
    kept, report = crops(shared_data / "user-files" / name)
    assert {(x.brand, x.text) for x in kept} == brands
    assert {x.box for x in kept} == {(30, 40, 270, 120) if name in ("voc", "coco", "yolo") else None}
    assert set(report.dropped) <= {"duplicate", "near duplicate"}


def test_what_is_no_source_is_refused_with_the_reason(crops, tree, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tree.mkdir()
    (tmp_path / "half.zip").write_bytes(b"PK\x03\x04 cut short")
    refusals = {"tree": "holds no images", "half.zip": "whole zip", "LogoDet-3K": "does not exist"}
    for source, reason in (refusals | {"./tree/mistyped": "does not exist"}).items():
        with pytest.raises(LogoError, match=f"{source} .*{reason}"):
            crops(source)
    monkeypatch.setattr(source_kinds, "MAX_ITEMS", 5)
    with pytest.raises(LogoError, match="The limit is 5"):
        crops(small_tree(tree))
