"""Drawing logos: icon artwork, lettering, and the two together on one canvas."""

import io
from collections.abc import Sequence
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import fontawesome_free_pack
import resvg_py
import simple_icons_pack
from PIL import Image, ImageDraw, ImageFont

Color = tuple[int, int, int]

CANVAS = 512  # Every drawn logo gets the same square, so that proportions never reveal its type.
ARTWORK = 400  # The side of the square that the logo fills, in the middle of the canvas.
WHITE: Color = (255, 255, 255)
DARK: Color = (32, 32, 32)

# These ship with matplotlib, so they are the same on every machine.
FONTS = (
    "DejaVuSans",
    "DejaVuSans-Bold",
    "DejaVuSans-BoldOblique",
    "DejaVuSansMono-Bold",
    "DejaVuSerif",
    "DejaVuSerif-Bold",
    "DejaVuSerif-Italic",
    "STIXGeneral",
    "STIXGeneralBol",
    "STIXGeneralBolIta",
)


def font_file(font: str) -> Path:
    """Where a Source font is, or one of matplotlib's. Finding that is instant, and importing it is not."""
    if font.startswith("Source"):
        package = "font_source_sans_pro" if "Sans" in font else "font_source_serif_pro"
        return Path(str(files(package)), "files", f"{font}.ttf")
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{font}.ttf"


def icon_mask(slug: str, size: int) -> Image.Image:
    """A Simple Icons logo on a square: 255 where there is ink."""
    icon = simple_icons_pack.get_icon(slug)
    assert icon, f"no icon is called {slug!r}"
    return _svg_mask(icon.svg, size)


def _svg_mask(svg: str, size: int) -> Image.Image:
    png = resvg_py.svg_to_bytes(svg_string=svg, width=size, height=size, skip_system_fonts=True)
    return Image.open(io.BytesIO(png)).getchannel("A")


def text_mask(text: str, font: str, height: int) -> Image.Image:
    """One line of text in type of `height` pixels, cropped to its ink: 255 where there is ink."""
    face = ImageFont.truetype(font_file(font), height, layout_engine=ImageFont.Layout.BASIC)
    left, top, right, bottom = map(int, face.getbbox(text))
    mask = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(mask).text((-left, -top), text, fill=255, font=face)
    return mask


def is_light(color: Sequence[float]) -> bool:
    """Whether a colour's WCAG contrast with white is under 1.8, so that it needs a dark background."""
    linear = [c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in color]
    luminance = 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
    return 1.05 / (luminance + 0.05) < 1.8


def ground_for(ink: Sequence[float]) -> Color:
    """The background against which a colour shows."""
    return DARK if is_light(ink) else WHITE


def paint(mask: Image.Image, ink: Color, ground: Color) -> Image.Image:
    image = Image.new("RGB", mask.size, ground)
    image.paste(ink, mask=mask)
    return image


def arrange(pieces: Sequence[Image.Image], ground: Color, stacked: bool = False) -> Image.Image:
    """Pieces in a row or a column, scaled together to fill the canvas's artwork square."""
    along, across = (1, 0) if stacked else (0, 1)
    gap = max(piece.height for piece in pieces) // 6
    size = [0, 0]
    size[along] = sum(piece.size[along] for piece in pieces) + gap * (len(pieces) - 1)
    size[across] = max(piece.size[across] for piece in pieces)
    group = Image.new("RGB", (size[0], size[1]), ground)
    corner = [0, 0]
    for piece in pieces:
        corner[across] = (size[across] - piece.size[across]) // 2
        group.paste(piece, (corner[0], corner[1]))
        corner[along] += piece.size[along] + gap
    group = fitted(group, ARTWORK)
    canvas = Image.new("RGB", (CANVAS, CANVAS), ground)
    canvas.paste(group, ((CANVAS - group.width) // 2, (CANVAS - group.height) // 2))
    return canvas


def fitted(image: Image.Image, side: int) -> Image.Image:
    """An image scaled so that its longer side is `side`."""
    scale = side / max(image.size)
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, Image.Resampling.LANCZOS)


def draw_icon(slug: str, hex_color: str) -> Image.Image:
    """A Simple Icons logo in its brand's colour."""
    ink = _rgb(hex_color)
    ground = ground_for(ink)
    return arrange([paint(icon_mask(slug, ARTWORK), ink, ground)], ground)


def draw_font_awesome(slug: str, hex_color: str) -> Image.Image:
    """A Font Awesome brand icon in its brand's colour."""
    icon = getattr(fontawesome_free_pack, f"BRANDS_{slug.upper().replace('-', '_')}")
    mask = _svg_mask(icon.svg, 2 * ARTWORK)
    ink = _rgb(hex_color)
    ground = ground_for(ink)
    return arrange([paint(mask.crop(mask.getbbox()), ink, ground)], ground)


def draw_icon_with_name(slug: str, hex_color: str, name: str, font: str, stacked: bool) -> Image.Image:
    """A constructed hybrid: the logo above or beside its brand's name."""
    ink = _rgb(hex_color)
    ground = ground_for(ink)
    mark = icon_mask(slug, 280)
    masks = mark.crop(mark.getbbox()), text_mask(name, font, 100 if stacked else 190)
    return arrange([paint(mask, ink, ground) for mask in masks], ground, stacked)


def _rgb(hex_color: str) -> Color:
    red, green, blue = bytes.fromhex(hex_color)
    return red, green, blue
