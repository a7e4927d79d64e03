import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from logo_hallucination.builder.letter_marks import initials, letter_odds
from logo_hallucination.builder.mark_views import mark_of, views
from logo_hallucination.builder.ocr_labels import Proposal, propose, stylisation
from logo_hallucination.data.open_logos import open_logos
from logo_hallucination.images.ocr import read_words
from logo_hallucination.images.picture import Picture
from logo_hallucination.images.rendering import text_mask
from tests.logo_sources import drawn


@pytest.fixture(params=["with the probe", "OCR alone"])
def probe(request):
    return request.getfixturevalue("real_probe") if request.param == "with the probe" else None


def proposed(image, brand="Acme", probe=None):
    return propose(Picture.from_image(image), brand, probe)


def built_in(name):
    return next(logo for logo in open_logos() if logo.id == name)


def test_clear_logos_get_their_type_and_text(probe):
    assert proposed(drawn(mark=True), probe=probe) == Proposal("symbol", "")
    assert proposed(drawn("Orbit")) == Proposal("text", "Orbit")
    assert proposed(drawn("Melon", mark=True)) == Proposal("hybrid", "Melon")


def test_a_plain_frame_is_not_a_graphic_mark():
    image = Image.new("RGB", (300, 300), "white")
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((20, 20, 280, 280), 30, "navy")
    draw.text((70, 115), "Orbit", "white", ImageFont.load_default(64))
    assert proposed(image) == Proposal("text", "Orbit")


@pytest.mark.parametrize("word", ["K", "7", "7 Hills"])
def test_a_lone_character_is_held_for_review(word, probe):
    assert proposed(drawn(word), probe=probe).doubt


def test_a_clear_initial_of_the_brand_is_a_monogram(probe):
    assert proposed(drawn("K"), "Kestrel", probe) == Proposal("monogram", "K")
    in_pieces = built_in("channel4")
    assert propose(in_pieces.picture, in_pieces.brand, probe) == Proposal("monogram", "4")


def test_the_name_questions_a_near_reading_and_never_supplies_a_letter():
    assert proposed(drawn("Orbit"), "Orbitz") == Proposal(
        "text", "Orbit", "nearly the brand's name, so it may be misread"
    )
    assert proposed(drawn("Orbit"), "Órbit").doubt == "nearly the brand's name, so it may be misread"
    assert proposed(drawn("Orbit"), "Orbit Labs") == Proposal("text", "Orbit")


@pytest.mark.parametrize("name", ["rollupdotjs", "mastodon", "wearos", "gameloft", "beatport"])
def test_a_monogram_that_plain_ocr_misses_is_not_called_a_symbol(name, probe):
    logo = built_in(name)
    assert logo.text.lower() not in [word.text.lower() for word in read_words(logo.picture)]
    assert propose(logo.picture, logo.brand, probe).doubt == "may be a letter"


@pytest.mark.parametrize("name", ["nhl", "phonepe", "carrefour", "kickstarter"])
def test_the_probe_sees_letters_that_ocr_alone_misses(name, real_probe):
    """Slanted, in another script, in negative space, and swollen. None was among those that fitted the probe."""
    logo = built_in(name)
    assert propose(logo.picture, logo.brand, None) == Proposal("symbol", "")
    assert propose(logo.picture, logo.brand, real_probe).doubt == "may be a letter"


def test_the_probe_clears_a_symbol_that_ocr_doubts(real_probe):
    logo = built_in("nba")
    assert propose(logo.picture, logo.brand, None).doubt == "may be a letter"
    assert propose(logo.picture, logo.brand, real_probe) == Proposal("symbol", "")


@pytest.mark.parametrize(
    ("brand", "letters"),
    [("GitHub", "gh"), ("IBM", "i"), ("école 42", "e4"), ("red-bull", "rb"), ("美团", ""), ("img_0", "")],
)
def test_initials_begin_the_words_of_a_name(brand, letters):
    assert initials(brand) == set(letters)


@given(st.integers(16, 80), st.integers(16, 80), st.lists(st.integers(0, 80), min_size=4, max_size=8))
@settings(max_examples=15)
def test_any_scribble_gets_a_chance_of_being_a_letter(width, height, points):
    image = Image.new("RGB", (width, height), "white")
    ImageDraw.Draw(image).line(points[: len(points) // 2 * 2], "black")
    assert np.isfinite(letter_odds(Picture.from_image(image), "", []))


def test_a_letter_on_a_tile_has_a_view_of_its_own():
    """Both colours differ from the background, so the silhouette is only a disc."""
    letter = text_mask("R", "DejaVuSans-Bold", 150)
    image = Image.new("RGB", (300, 300), "white")
    ImageDraw.Draw(image).ellipse((20, 20, 280, 280), "navy")
    image.paste("orange", (95, 95), letter)
    wanted = np.asarray(letter.crop(letter.getbbox()).resize((32, 32))) > 127
    seen = [np.asarray(view.resize((32, 32))) > 127 for view in views(mark_of(image))]
    assert max((view == wanted).mean() for view in seen) > 0.93


@pytest.mark.parametrize("brand", ["", "img_0", "美团"])
def test_symbols_and_letters_are_told_apart_without_a_name(brand, probe):
    assert proposed(drawn(mark=True), brand, probe) == Proposal("symbol", "")
    assert propose(built_in("mastodon").picture, brand, probe).doubt == "may be a letter"


def test_a_wide_mark_that_ocr_cannot_read_is_not_called_a_symbol():
    image = Image.new("RGB", (400, 100), "white")
    ImageDraw.Draw(image).polygon([(10, 80), (390, 20), (300, 70)], "navy")
    assert proposed(image).doubt


def test_stylisation_is_how_badly_ocr_reads_the_true_text():
    plain = drawn("Harbor")
    mirrored = plain.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    assert stylisation(Picture.from_image(plain), "Harbor") < 0.1
    assert stylisation(Picture.from_image(mirrored), "Harbor") > 0.5
