"""Image files, read as a viewer shows them."""

import hashlib
import io
import struct
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageFilter, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from ..errors import FileFault, LogoError
from ..storage import digest
from .picture import DRAWING_VERSION, Picture, encode
from .rendering import DARK, WHITE, Color
from .svg import looks_like_svg, render_svg

MAX_BYTES = 100_000_000
MAX_PIXELS = 64_000_000
FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "ICO", "TIFF")
SUFFIXES = (
    ".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".heic", ".heif", ".gif", ".bmp", ".ico", ".tif", ".tiff",
    ".svg",
)  # fmt: skip

ImageSource = Path | str | bytes | Image.Image

# What Pillow's decoders raise on a damaged file.
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error)

register_heif_opener()


def open_image(source: ImageSource, name: str | None = None) -> Image.Image:
    """An upright sRGB image, with any transparency filled in. Errors call it `name`, or by its path."""
    if isinstance(source, Path | str):
        return open_image(read_image_file(Path(source)), name or str(source))
    name = name or "The image"
    try:
        image = _decode(source) if isinstance(source, bytes) else source
        if not 0 < image.width * image.height <= MAX_PIXELS:
            size = f"{image.width:,} x {image.height:,}"
            raise FileFault(name, f"has {size} pixels. The limit is 1 to {MAX_PIXELS:,} in all")
        return _as_shown(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise FileFault(name, f"has more pixels than the limit of {MAX_PIXELS:,}") from None
    except UnidentifiedImageError:
        raise FileFault(name, f"is damaged, or is not an image ({', '.join(FORMATS)} or SVG)") from None
    except _DAMAGE as error:
        raise FileFault(name, f"cannot be read as an image: {error}") from None


def open_picture(source: ImageSource, name: str | None = None) -> Picture:
    """`open_image` as a picture, held in memory."""
    return Picture.from_image(open_image(source, name))


def file_picture(path: Path) -> Picture:
    """A picture that stays in its file, and is decoded only when it is read."""
    content = hashlib.sha256(read_image_file(path)).hexdigest()
    return Picture(digest(DRAWING_VERSION, "file", content), partial(_reread, path.absolute(), content))


def read_image_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise LogoError(f"Cannot read the image {path}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise LogoError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB for an image.")
    return content


def _reread(path: Path, expected: str) -> bytes:
    content = read_image_file(path)
    if hashlib.sha256(content).hexdigest() != expected:
        raise LogoError(f"{path} changed while it was in use. Run the command again.")
    return encode(open_image(content, str(path)))


def _decode(content: bytes) -> Image.Image:
    # Our own limit is lower than the one that Pillow warns of.
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        raster = render_svg(content, MAX_PIXELS) if looks_like_svg(content) else content
        return Image.open(io.BytesIO(raster), formats=FORMATS)


def _as_shown(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        image = _eight_bit(image)
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    shown = _srgb(image)
    if alpha and alpha.getextrema() != (255, 255):
        shown = Image.composite(shown, Image.new("RGB", shown.size, _ground(shown, alpha)), alpha)
    shown.info = {}
    return shown


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep greys at 255, which turns them white."""
    values = np.asarray(image)
    full_scale = 1 if image.mode == "F" else 65535
    grey = Image.fromarray((np.clip(values / np.float32(full_scale), 0, 1) * 255).round().astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def _srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode not in ("RGB", "CMYK", "L"):
        image = image.convert("RGBA").convert("RGB")
    if profile:
        try:
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
        except ImageCms.PyCMSError:
            converted = None  # Viewers ignore a profile that is broken or does not fit.
        image = converted or image
    return image.convert("RGB")


def _ground(image: Image.Image, alpha: Image.Image) -> Color:
    """White, unless more of the logo's outline would vanish against white than against dark."""
    size = min(image.width, 256), min(image.height, 256)
    pixels = np.asarray(image.resize(size, Image.Resampling.NEAREST))
    alpha = alpha.resize(size, Image.Resampling.NEAREST)
    outline = np.asarray(alpha) / 255 * (255 - np.asarray(alpha.filter(ImageFilter.MinFilter(5))))
    light = outline[pixels @ [0.299, 0.587, 0.114] > 215].sum()
    dark = outline[pixels.max(axis=2) < 80].sum()
    return DARK if light > max(dark, 0.1 * outline.sum()) else WHITE
