"""A logo's picture cut out, reversed, or set beside a word."""

import io
from xml.sax.saxutils import escape

import numpy as np
import resvg_py
from PIL import Image, ImageChops, ImageOps

from .buckets import background, foreground
from .letters import Box
from .picture import Picture
from .rendering import DARK, WHITE, Color, arrange, fitted, font_file, paint

# Each from a pinned package and drawn by the pinned resvg, so that no machine's FreeType has a say.
TYPEFACES = (
    *(f"SourceSansPro-{cut}" for cut in ("Regular", "Semibold", "Bold", "Black", "BlackIt")),
    *(f"SourceSerifPro-{cut}" for cut in ("Semibold", "Black", "BoldIt")),
)


def cut_out(image: Image.Image) -> Image.Image:
    """The logo with a narrow margin of its own background."""
    logo = image.crop(Image.fromarray(foreground(image)).getbbox())
    return ImageOps.expand(logo, 3, background(image))


def reversed_out(image: Image.Image) -> Image.Image:
    """A logo of one colour, with that colour and its background's exchanged. Any other stays as it is."""
    ink = _only_ink(image)
    if ink is None:
        return image
    table: list[int] = []
    for first, second in zip(ink, background(image), strict=True):
        table += [min(max(first + second - level, 0), 255) for level in range(256)]
    return image.point(table)


def draw_beside_word(symbol: Picture, word: str, typeface: str, stacked: bool) -> Image.Image:
    """A symbol with a word in its own colour, as if that were its name."""
    image = symbol.image()
    ground = background(image)
    ink = _only_ink(image) or _plain_ink(ground)
    return _lock_up(image, paint(_word_mask(word, typeface), ink, ground), stacked)


def draw_beside_wordmark(symbol: Picture, wordmark: Picture, box: Box | None, stacked: bool) -> Image.Image:
    """A symbol with another brand's lettering, which keeps its colour if their backgrounds agree."""
    image, lettering = symbol.image(), cut_out(wordmark.image().crop(box))
    ground = background(image)
    if background(lettering) != ground:
        difference = ImageChops.difference(lettering, Image.new("RGB", lettering.size, background(lettering)))
        lettering = paint(ImageOps.autocontrast(difference.convert("L")), _plain_ink(ground), ground)
    return _lock_up(image, lettering, stacked)


def _lock_up(symbol: Image.Image, lettering: Image.Image, stacked: bool) -> Image.Image:
    room = (440, 130) if stacked else (560, 170)
    lettering = ImageOps.contain(lettering, room, Image.Resampling.LANCZOS)
    return arrange([fitted(cut_out(symbol), 260), lettering], background(symbol), stacked)


def _only_ink(image: Image.Image) -> Color | None:
    """The colour of most of the logo's pixels, if they share one."""
    pixels = np.asarray(image)[foreground(image)]
    median = np.sort(pixels, axis=0, kind="stable")[len(pixels) // 2]
    if 3 * (pixels == median).all(axis=1).sum() < 2 * len(pixels):
        return None
    red, green, blue = median.tolist()
    return red, green, blue


def _plain_ink(ground: Color) -> Color:
    return DARK if sum(ground) > 3 * 128 else WHITE


def _word_mask(word: str, typeface: str) -> Image.Image:
    font = font_file(typeface)
    family = "Source Sans Pro" if "Sans" in typeface else "Source Serif Pro"
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{140 * len(word) + 80}" height="220">'
        f'<text x="30" y="160" font-size="160" font-family="{family}">{escape(word)}</text></svg>'
    )
    png = resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True, font_files=[str(font)])
    mask = Image.open(io.BytesIO(png)).getchannel("A")
    return mask.crop(mask.getbbox())
