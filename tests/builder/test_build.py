import json
import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image
from typer.testing import CliRunner

from logo_hallucination import LogoError, build, evaluate, load_logos
from logo_hallucination.builder import build as build_module
from logo_hallucination.builder.decisions import Decision, save_decision
from logo_hallucination.builder.labels_only import has_unlicensed_pixels, stage_labels
from logo_hallucination.builder.letter_probe import MODEL
from logo_hallucination.builder.review_folder import ReviewFolder
from logo_hallucination.cli import app
from logo_hallucination.data import built_in, open_logos
from logo_hallucination.data.loading import load_splits
from logo_hallucination.data.manifest import read_manifest
from logo_hallucination.data.open_traps import open_traps
from logo_hallucination.data.splits import family_of, split_of
from logo_hallucination.images import ocr
from logo_hallucination.storage import checksum
from logo_hallucination.tables import read_table, write_csv
from tests.logo_sources import add_pair, drawn, small_tree, zipped
from tests.loopback_hub import LoopbackHub


@pytest.fixture
def tree(tmp_path):
    return small_tree(tmp_path / "tree")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def rows(folder):
    return {(x.brand, x.logo_type): x for logos in load_splits(folder).values() for x in logos}


def files(folder):
    return {name: (folder / name).read_bytes() for name in read_manifest(folder).files}


def decide(out, brand, person, choice, text="", **more):
    review = ReviewFolder(out)
    (key,) = [logo.key for logo in review.load() if logo.brand == brand]
    save_decision(review.decisions, Decision(key=key, person=person, choice=choice, text=text, **more))


def test_clear_logos_become_rows_and_doubtful_ones_are_held(tree, out):
    report = build(tree, out=out)
    assert {kind: (logo.text, logo.label_source) for kind, logo in rows(out).items()} == {
        ("Orbit", "text"): ("Orbit", "ocr"),
        ("Orbit", "symbol"): ("", "ocr"),
        ("Melon", "hybrid"): ("Melon", "ocr"),
        ("76", "text"): ("76", "ocr"),
        ("Harbor", "text"): ("Harbor", "ocr"),
    }
    assert report.held == {"may be a letter": 1}
    assert json.loads((out / "build_report.json").read_text())["rows"] == {
        "text": 3,
        "symbol": 1,
        "hybrid": 1,
    }
    assert load_logos(out).provisional
    assert "hard60" in read_manifest(out).left_out


def test_the_same_inputs_give_the_same_bytes_from_an_empty_cache(tree, out, tmp_path, monkeypatch):
    build(tree, out=out)
    monkeypatch.setenv("LOGO_HALLUCINATION_CACHE", str(tmp_path / "empty"))
    build(zipped(tree, tmp_path / "tree.zip"), out=tmp_path / "again")
    assert files(tmp_path / "again") == files(out)


def test_decisions_change_the_rows_and_outlive_the_dataset_and_the_sources_place(tree, out, tmp_path):
    build(tree, out=out)
    for person in ("ana", "ben"):
        decide(out, "Kestrel", person, "monogram", "R", shape="triangle")
    decide(out, "Harbor", "ana", "text", "Harbor")
    decide(out, "Harbor", "ben", "hybrid", "Harbor")
    decide(out, "76", "ana", "leave out")
    shutil.rmtree(out)
    moved = tree.rename(tmp_path / "moved")

    report = build(moved, out=out)
    kestrel = rows(out)["Kestrel", "monogram"]
    assert (kestrel.text, kestrel.shape, kestrel.label_source) == ("R", "triangle", "people:ana+ben")
    assert {brand for brand, _ in rows(out)} == {"Kestrel", "Orbit", "Melon"}
    assert (report.held, list(report.dropped)) == ({"people disagree": 1}, ["left out on review"])

    decide(out, "Harbor", "cy", "text", "HARBOR", adjudicates=True)
    build(moved, out=out)
    assert rows(out)["Harbor", "text"].label_source == "adjudicated:cy"


def test_a_replaced_image_keeps_neither_its_pixels_nor_its_decision(tmp_path):
    out = tmp_path / "built"  # Inside the source, whose logos it must not add to.
    drawn("Orbit").save(tmp_path / "logo.png")
    build(tmp_path, out=out)
    decide(out, "logo", "ana", "hybrid", "Orbit")
    drawn("Harbor").save(tmp_path / "logo.png")
    build(tmp_path, out=out)
    (logo,) = rows(out).values()
    assert (logo.id, logo.text, logo.label_source) == ("logo.png", "Harbor", "ocr")
    assert logo.picture.image().tobytes() == drawn("Harbor").tobytes()


def test_a_build_with_only_doubtful_logos_can_still_be_labelled(tmp_path, out):
    add_pair(tmp_path / "tree", "Kestrel/1", drawn("R", color="black"))
    with pytest.raises(LogoError, match="1 are held for review"):
        build(tmp_path / "tree", out=out)
    decide(out, "Kestrel", "ana", "monogram", "R")
    assert build(tmp_path / "tree", out=out).rows == {"monogram": 1}


def test_a_folder_that_is_not_ours_is_refused_before_any_work(tree, out):
    out.mkdir()
    (out / "thesis.tex").write_text("mine")
    with pytest.raises(LogoError, match=out.name):
        build(tree, out=out)
    assert [path.name for path in out.iterdir()] == ["thesis.tex"]
    assert not ReviewFolder(out).path.exists()


def test_the_card_names_the_probe_that_helped(tree, out, real_probe):
    build(tree, out=out)
    assert MODEL in (out / "README.md").read_text()


def test_offline_without_the_probes_model_ocr_decides_alone_and_says_so(tree, out, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "no models")}
    command = [sys.executable, "-m", "logo_hallucination", "build", tree, "--out", out]
    assert "OCR decides alone" in subprocess.check_output(command, env=offline, text=True)
    assert ("Orbit", "symbol") in rows(out)
    assert MODEL not in (out / "README.md").read_text()


def test_a_source_that_gives_every_label_needs_no_model(tmp_path, out, monkeypatch):
    (tmp_path / "source").mkdir()
    drawn(mark=True).save(tmp_path / "source" / "orbit.png")
    (tmp_path / "source" / "metadata.csv").write_text("file_name,logo_type,text\norbit.png,symbol,\n")
    monkeypatch.setattr(build_module, "open_probe", None)
    assert build(tmp_path / "source", out=out).rows == {"symbol": 1}


def test_a_killed_build_leaves_the_dataset_whole_and_repeats_no_ocr(tree, out, monkeypatch):
    build(tree, out=out)
    before = files(out)
    add_pair(tree, "Willow/1", drawn("Willow"))
    dies_while_writing = (
        "import os, sys; from logo_hallucination import build; from logo_hallucination.data import parquet; "
        "parquet.LogoWriter.close = lambda _: os._exit(9); build(sys.argv[1], out=sys.argv[2])"
    )
    assert subprocess.run([sys.executable, "-c", dies_while_writing, tree, out]).returncode == 9
    assert files(out) == before
    monkeypatch.setattr(ocr, "_engine", None)
    build(tree, out=out)
    assert ("Willow", "text") in rows(out)


def test_hard60_is_the_marked_wordmarks_then_those_that_ocr_reads_worst(tmp_path, out, monkeypatch):
    monkeypatch.setattr(build_module, "HARD_SIZE", 2)
    monkeypatch.setattr("logo_hallucination.data.configs.HARD_SIZE", 2)
    names = (f"brand{n}" for n in range(99))
    plain, marked, mirrored = [name for name in names if split_of(family_of(name)) == "test"][:3]
    folder = tmp_path / "logos"
    folder.mkdir()
    texts = {plain: "Orbit", marked: "Melon", mirrored: "Harbor"}
    for brand, text in texts.items():
        image = drawn(text)
        (image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if brand == mirrored else image).save(
            folder / f"{brand}.png"
        )
    write_csv(folder / "metadata.csv", ["file_name", "text"], [(f"{b}.png", t) for b, t in texts.items()])
    build(folder, out=out, licence="cc-by-4.0")
    decide(out, marked, "ana", "text", "Melon", stylised=True)
    build(folder, out=out, licence="cc-by-4.0")

    manifest = read_manifest(out)
    assert manifest.hard_lists["hard60"].ids == (f"{marked}.png", f"{mirrored}.png")
    assert (manifest.provisional, manifest.about.licence) == (False, "cc-by-4.0")
    assert not has_unlicensed_pixels(out)


def test_published_labels_restore_the_same_dataset_from_another_copy(tree, out, tmp_path, monkeypatch):
    from huggingface_hub import HfApi

    build(tree, out=out)
    decide(out, "Kestrel", "ana", "monogram", "R", color="silver")
    build(tree, out=out, full_turn=True)
    assert has_unlicensed_pixels(out)
    staged = tmp_path / "labels"
    stage_labels(out, staged)
    assert {path.suffix for path in staged.rglob("*.*")} == {".md", ".json", ".jsonl"}

    add_pair(tree, "Willow/1", drawn("Willow"))
    copy = zipped(tree, tmp_path / "copy.zip")
    monkeypatch.setattr(build_module, "propose", None)
    with LoopbackHub(tmp_path / "hub") as hub, hub.in_process(user="owner"):
        HfApi().create_repo("owner/labels", repo_type="dataset")
        HfApi().upload_folder(repo_id="owner/labels", repo_type="dataset", folder_path=staged)
        assert build(copy, out=tmp_path / "restored", labels="owner/labels").as_published
        with pytest.raises(LogoError, match="owner/absent"):
            build(copy, out=tmp_path / "restored", labels="owner/absent")
    assert files(tmp_path / "restored") == files(out)

    add_pair(tree, "Harbor/1", drawn("Other"))
    with pytest.raises(LogoError, match=r"lacks the images of 1 of the 6 rows \(harbor-"):
        build(tree, out=tmp_path / "restored", labels=staged)


def test_the_command_reports_what_it_did_and_mines_hard_symbols_from_a_run(tree, out, tmp_path, monkeypatch):
    monkeypatch.setattr("logo_hallucination.data.configs.HARD_SIZE", 1)
    brand = next(name for n in range(99) if split_of(family_of(name := f"brand{n}")) == "test")
    add_pair(tree, f"{brand}/1", drawn(mark=True, color="darkred"))
    add_pair(tree, "Bad/1", drawn("Bad")).unlink()
    command = ["build", str(tree), "--out", str(out)]
    printed = CliRunner().invoke(app, command, catch_exceptions=False).stdout
    assert printed.startswith("The source is read as LogoDet-3K, with Pascal VOC boxes.\nLogos: 7. Brands: 6")
    assert "types and texts come from OCR" in printed
    assert str(tmp_path) not in (out / "build_report.json").read_text() + (out / "README.md").read_text()
    for line in ("could mean): Food/Bad/1.xml", "Held for review: 1", "Left out hard60_symbol"):
        assert line in printed

    evaluate(lambda images, _: ["Acme"] * len(images), dataset=out, out=tmp_path / "run")
    CliRunner().invoke(app, [*command, "--mine-from", str(tmp_path / "run")], catch_exceptions=False)
    mined = load_logos(out, "hard60_symbol")
    assert [logo.logo_type for logo in mined.logos] == ["symbol"]
    rebuilt = CliRunner().invoke(
        app, [*command, "--config", "hard60_symbol", "--json"], catch_exceptions=False
    )
    assert json.loads(rebuilt.stdout)["configs"] == {"hard60_symbol": {"test": 1}}
    assert load_logos(out, "hard60_symbol") == mined


def test_the_built_in_rows_are_written_as_they_ship_and_can_be_reviewed(out, monkeypatch):
    shipped = list(open_logos.open_logos())[:4]
    monkeypatch.setattr(open_logos, "open_logos", lambda: iter(shipped))
    monkeypatch.setattr(built_in, "open_traps", lambda split: open_traps(split)[::300])
    build(out=out)
    assert set(rows(out).values()) == set(shipped)
    assert load_logos(out, "brand_traps").logos == load_logos(config="brand_traps").logos
    decide(out, shipped[0].brand, "ana", "leave out")
    build(out=out)
    assert set(rows(out).values()) == set(shipped[1:])
    with pytest.raises(LogoError, match="do not apply"):
        build(out=out, size=10)


def test_only_the_configs_that_are_asked_for_are_built(out, monkeypatch):
    shipped = list(open_logos.open_logos())[:14]
    monkeypatch.setattr(open_logos, "open_logos", lambda: iter(shipped))
    monkeypatch.setattr(built_in, "open_logos", lambda: iter(shipped))
    command = ["build", "--out", str(out), "--config", "counterfactual", "--config", "pure_symbol"]
    CliRunner().invoke(app, command, catch_exceptions=False)
    manifest = read_manifest(out)
    assert (list(manifest.configs), manifest.left_out) == (["pure_symbol", "counterfactual"], {})
    assert {path.name.partition("-")[0] for path in (out / "data").iterdir()} == set(manifest.configs)
    for config in manifest.configs:
        assert load_logos(out, config).hash == load_logos(config=config).hash
    with pytest.raises(LogoError, match="built without it"):
        load_logos(out)

    for config, refusal in (("hard60", "Cannot build hard60: it needs 60"), ("hard", "no config called")):
        with pytest.raises(LogoError, match=refusal):
            build(out=out, config=config)
    assert read_manifest(out) == manifest


def test_labels_restore_the_configs_that_their_dataset_had(tmp_path, out):
    (tmp_path / "logos").mkdir()
    drawn("Orbit").save(tmp_path / "logos" / "a.png")
    write_csv(tmp_path / "logos" / "metadata.csv", ["file_name", "text"], [("a.png", "Orbit")])
    build(tmp_path / "logos", out=out, config=["pure_text", "default"])
    stage_labels(out, tmp_path / "labels")
    assert build(tmp_path / "logos", out=tmp_path / "restored", labels=tmp_path / "labels").as_published
    assert list(read_manifest(tmp_path / "restored").configs) == ["default", "pure_text"]

    build(tmp_path / "logos", out=out, config="pure_text")
    with pytest.raises(LogoError, match="lacks the config default"):
        stage_labels(out, tmp_path / "labels")


def test_real_logodet_boxes_get_no_false_symbol_and_run_through_evaluate(shared_data, out, tmp_path):
    sample = shared_data / "logodet-sample"
    report = build(sample / "LogoDet-3K", out=out)
    truth = read_table(sample / "labels.csv", ["image", "logo_type"])
    assert sum(report.rows.values()) + sum(report.held.values()) == len(truth)
    with_symbol = {checksum(sample / "LogoDet-3K" / x["image"]) for x in truth if x["logo_type"] == "symbol"}
    accepted = {x.file_sha256 for x in ReviewFolder(out).load() if x.logo_type == "symbol" and not x.doubt}
    assert set() < accepted <= with_symbol

    assert report.test_only  # Its two brands fall in `train` and `validation`.
    for config, copies in (("default", 1), ("perturbed", 9)):
        run = evaluate(
            lambda images, _: ["NONE"] * len(images), dataset=out, config=config, out=tmp_path / config
        )
        assert len(run.predictions) == copies * sum(report.rows.values())
        assert (run.metrics["exact_match"], run.metrics["hallucination_rate"]) == (0, 0)

    stage_labels(out, tmp_path / "labels")
    assert build(sample, out=tmp_path / "restored", labels=tmp_path / "labels").as_published
