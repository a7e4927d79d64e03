"""What the names of a user's folders say: which files are meant, their split, and their brand.

The data-file patterns of `datasets` are not used, since they take `Test/` for `train`, put `train/dev tools/` in two
splits, and silently drop a folder that names no split.
"""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from pathlib import Path

from ..scoring.verdicts import normalise
from .manifest import MANIFEST

# The words are those of the `datasets` library, which scoring must not import.
_SPLIT_WORDS = {
    "train": ("train", "training"),
    "validation": ("validation", "valid", "dev", "val"),
    "test": ("test", "testing", "eval", "evaluation"),
}
_SPLIT_OF_WORD = {word: split for split, words in _SPLIT_WORDS.items() for word in words}
_BESIDE_A_SPLIT = {
    "",
    "set",
    "split",
    "data",
    "images",
    "logos",
    "obj",
}  # As in `test_set` or `obj_train_data`.

# Folders that say what kind of file they hold, and so are not a brand.
_KINDS = {
    *("images", "imgs", "img", "jpegimages", "pictures", "photos", "logos", "icons", "data", "dataset"),
    *("annotations", "labels", "png", "jpg", "jpeg", "svg", "webp", "symbols", "wordmarks"),
}
# Nor are those that sort logos by their type, colouring or size.
_SORT = re.compile(
    r"(?:pure.?)?(?:symbol|text|hybrid|monogram|wordmark)s?|dark|light|black|white|colou?r|mono(?:chrome)?"
    r"|\d+x\d+|\d+px|@?\dx",
    re.I,
)
_COUNTER = re.compile(r"(?:img|image|photo|pic|logo|dsc|pxl|frame|screenshot)?[\W\d_]*", re.I)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def list_files(
    root: Path,
    unreadable: Callable[[OSError], None] | None = None,
    hidden: Callable[[Path], None] = lambda _: None,
) -> Iterator[str]:
    """Relative paths with forward slashes. Links are followed, and what `build` wrote there is passed over."""
    seen = set()
    for parent, folders, files in os.walk(root, onerror=unreadable, followlinks=True):
        here = Path(parent)
        is_ours = MANIFEST in files and "build_report.json" in files and here != root
        if is_ours or here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        for name in filter(is_hidden, folders):
            hidden(here / name)
        folders[:] = sorted(name for name in folders if not (is_hidden(name) or name.endswith(".review")))
        prefix = "".join(f"{part}/" for part in here.relative_to(root).parts)
        yield from sorted(prefix + name for name in files if not is_hidden(name))


@lru_cache(maxsize=4096)
def split_named(name: str) -> str:
    """The split that a name such as `Train`, `val2017` or `test_set` stands for, or ""."""
    words = [word for word in re.split(r"[-._ \d]+", name.lower()) if word not in _BESIDE_A_SPLIT]
    return _SPLIT_OF_WORD.get(words[0], "") if len(words) == 1 else ""


@lru_cache(maxsize=4096)
def split_of_folder(folder: str) -> str:
    """The split of the outermost folder on this path that names one, or ""."""
    return next(filter(None, map(split_named, folder.split("/"))), "")


def split_of_table(folder: str) -> str:
    """A folder with a table of its own is no brand's, so as in `datasets` one word tells its split: `test_v2`."""
    words = re.split(r"[-._ \d/]+", folder.lower())
    return split_of_folder(folder) or next(filter(None, map(_SPLIT_OF_WORD.get, words)), "")


def is_counter(stem: str) -> bool:
    """Whether it only numbers a file, as `img_0` does."""
    return bool(_COUNTER.fullmatch(stem))


def names_a_kind(folder: str) -> bool:
    return folder.lower() in _KINDS


def stem_of(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]


def folder_brands(names: Collection[str]) -> dict[str, str]:
    """The brand of each file that lies in a brand's folder."""
    paths = {folder: _meaningful(folder) for folder in set(map(posixpath.dirname, names))}
    if len(set(paths.values())) > 1:
        while len({path[:1] for path in paths.values()}) == 1:  # A folder round them all, such as a zip's.
            paths = {folder: path[1:] for folder, path in paths.items()}
    elif not any(paths.values()) or not all(map(_is_counted, names)):
        return {}
    while _ends_in_variants(set(paths.values())):
        paths = {folder: path[:-1] or path for folder, path in paths.items()}
    brands = {folder: path[-1] for folder, path in paths.items() if path}
    return {name: brands[posixpath.dirname(name)] for name in names if posixpath.dirname(name) in brands}


def stems_name_no_brand(brands: dict[str, str]) -> bool:
    """Whether most files in these folders are numbered, named for their folder, or named as others are."""
    stems = Counter(map(stem_of, brands))
    nameless = [
        _is_counted(name) or stems[stem_of(name)] > 1 or normalise(brand) in normalise(stem_of(name))
        for name, brand in brands.items()
    ]
    return 2 * sum(nameless) > len(nameless)


def _meaningful(folder: str) -> tuple[str, ...]:
    return tuple(filter(_could_be_a_brand, folder.split("/")))


def _could_be_a_brand(folder: str) -> bool:
    return bool(folder) and not (split_named(folder) or names_a_kind(folder) or _SORT.fullmatch(folder))


def _is_counted(name: str) -> bool:
    return is_counter(stem_of(name))


def _ends_in_variants(paths: set[tuple[str, ...]]) -> bool:
    """In `Acme/dark` and `Beta/dark` the brand is the outer folder. In `Food/Acme` it is the inner one."""
    brands = {path for path in paths if len(path) == 1}
    inner = [path for path in paths if len(path) > 1]
    times = Counter(path[-1] for path in inner)
    variants = [path for path in inner if times[path[-1]] > 1 or path[:1] in brands or path[-1].isdigit()]
    return 2 * len(variants) > len(inner)
