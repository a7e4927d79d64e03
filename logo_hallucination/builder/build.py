"""Build a dataset: sample a source, label it, apply people's decisions, and write every config."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..data import open_logos
from ..data.built_in import built_in_logos
from ..data.configs import CONFIGS, HARD_SIZE
from ..data.loading import check_config
from ..data.logos import BUILT_IN, Logo
from ..data.manifest import MANIFEST, About, HardList, read_manifest
from ..data.splits import family_of, split_of
from ..errors import LogoError
from ..images.picture import Picture
from ..out_folder import out_path
from ..parallel import in_threads
from ..plain_text import some_of
from ..records import records_text
from ..storage import public_name
from . import logodet
from .consensus import settle
from .crops import sample_crops
from .dataset_folder import Track, check_dataset_folder, write_dataset
from .decisions import Decision, read_decisions
from .labels_only import BOXES, BoxLocation, read_published, restore
from .letter_probe import MODEL, LetterProbe, open_probe
from .ocr_labels import propose, stylisation
from .report import REPORT_FILE, BuildReport
from .review_folder import Candidate, ReviewFolder
from .source_kinds import described, open_source

BENCHMARK_SIZE = 3000  # About one box for each of LogoDet-3K's brand folders.

_METHOD = (
    "Logos were sampled across brands, after unusable boxes and duplicates had been dropped. `label_source` "
    "says what labelled each row: `metadata` (the source's own table), `ocr` (RapidOCR and the image's "
    "geometry, where they left no doubt), `person:` (one person), `people:` (two or more who agreed, "
    "working apart) or `adjudicated:` (the person who settled a disagreement)."
)
_PROBE_METHOD = f" For `ocr`, a probe on {MODEL} helped to tell symbols from letters."


@dataclass(frozen=True)
class _Gathered:
    candidates: list[Candidate]
    about: About
    picture: Callable[[Candidate], Picture]
    hard_lists: dict[str, HardList] = field(default_factory=dict)
    full_turn: bool = False
    published_hash: str | None = None
    configs: Sequence[str] = CONFIGS


def build(
    source: str | Path = BUILT_IN,
    *,
    out: str | Path,
    config: str | Sequence[str] = (),
    size: int | None = BENCHMARK_SIZE,
    seed: int = 0,
    labels: str | Path | None = None,
    hard_symbols: HardList | None = None,
    full_turn: bool = False,
    licence: str | None = None,
    credit: str | None = None,
    track: Track = lambda items, _total, _label: items,
    tell: Callable[[str], None] = lambda _message: None,
) -> BuildReport:
    """Build `source` into the folder `out`, and say what was kept, held for review and dropped.

    `source` is `open-logos`, or a folder or zip of images, which may have a table of labels or boxes.
    `config` names the configs to build; the default is all. `size` logos are sampled across brands; None
    takes them all. `labels` (a folder or a Hub id) restores a dataset that was published without its images.
    `hard_symbols` gives the config `hard60_symbol`. `licence` and `credit` go on the card of your own images.
    `tell` is told first what the source was taken for.
    """
    asked = [config] if isinstance(config, str) else list(config)
    for name in asked:
        check_config(name)
    out = out_path(out)
    if size is not None and size < 1:
        raise LogoError(f"The size must be at least 1, not {size}.")
    if (source == BUILT_IN or labels) and (size not in (None, BENCHMARK_SIZE) or seed or licence or credit):
        what = "Published labels fix" if labels else f"{BUILT_IN} fixes"
        raise LogoError(
            f"{what} the rows and the card, so --size, --seed, --licence and --credit do not apply."
        )
    check_dataset_folder(out)
    review = ReviewFolder(out)
    decisions = read_decisions(review.decisions)  # A damaged file is named before the long work.
    report = BuildReport(source=str(source))
    if labels:
        report.read_as = f"The rows and labels are those of {public_name(labels)}, cut from this source."
        tell(report.read_as)
        gathered = _restored(source, labels, review, report, track)
    elif source == BUILT_IN:
        report.read_as = "The source is the built-in dataset. Its labels ship with the package."
        tell(report.read_as)
        gathered = _built_in(review, asked, track)
    else:
        report.size, report.seed = size, seed
        card = {name: value for name, value in (("licence", licence), ("credit", credit)) if value}
        gathered = _sampled(source, card, review, report, track, tell)
    candidates = gathered.candidates
    configs = asked or gathered.configs

    settled = {c.id: settle(decisions[c.key]) for c in candidates if c.key in decisions}
    logos = _rows(gathered, settled, report)
    if not logos:
        raise LogoError(_why_empty(report, out))
    hard_lists = dict(gathered.hard_lists)
    if "hard60" in configs and "hard60" not in hard_lists:
        tested = [logo for logo in logos if report.test_only or split_of(logo.family) == "test"]
        stylised = {name for name, ruling in settled.items() if ruling and ruling[0].stylised}
        hard_lists["hard60"] = _most_stylised(tested, stylised)
    if not (hard_symbols or labels):
        hard_symbols = _mined_before(out, logos)
    if hard_symbols:
        hard_lists["hard60_symbol"] = hard_symbols
    shareable = report.model_copy(update={"source": public_name(source)})
    extra_files = {REPORT_FILE: shareable.model_dump_json(indent=1)}
    if places := [
        BoxLocation(id=c.id, file_sha256=c.file_sha256, box=c.box) for c in candidates if c.file_sha256
    ]:
        extra_files[BOXES] = records_text(places)
    manifest = write_dataset(
        track(logos, len(logos), "Writing logos"),
        out,
        gathered.about,
        hard_lists,
        configs=configs,
        traps=partial(built_in_logos, "brand_traps") if source == BUILT_IN else None,
        full_turn=full_turn or gathered.full_turn,
        test_only=report.test_only,
        extra_files=extra_files,
        track=track,
    )
    if gathered.published_hash and set(configs) == set(gathered.configs):
        report.as_published = manifest.hash == gathered.published_hash
    return report


def _built_in(review: ReviewFolder, asked: Sequence[str], track: Track) -> _Gathered:
    logos = list(open_logos.open_logos())
    pictures = {logo.id: logo.picture for logo in logos}
    candidates = [Candidate(key=x.picture.digest, image_digest=x.picture.digest, **vars(x)) for x in logos]
    if not asked or "default" in asked:  # Only then is every logo drawn, so that it can be reviewed.
        list(track(in_threads(review.keep, pictures.values()), len(logos), "Drawing"))
        review.save(candidates)
    return _Gathered(candidates, open_logos.about(), lambda x: pictures[x.id], open_logos.hard_lists())


def _restored(
    source: str | Path, labels: str | Path, review: ReviewFolder, report: BuildReport, track: Track
) -> _Gathered:
    if source == BUILT_IN:
        raise LogoError("--labels needs a source: your own copy of the images that the labels describe.")
    published = read_published(labels)
    for config in published.header.configs:
        check_config(config)
    unheeded = BuildReport(source="")  # Faults in files that we do not need.
    with open_source(source, unheeded, restoring=True) as opened:
        candidates = list(track(restore(published, opened, review, report), len(published.rows), "Cropping"))
    candidates.sort(key=lambda candidate: candidate.id)  # As `_sampled` does: the hash depends on the order.
    review.save(candidates)
    header = published.header
    report.test_only = header.splits == ["test"] and any(c.split != "test" for c in candidates)
    return _Gathered(
        candidates,
        header.about,
        review.picture,
        header.hard_lists,
        header.full_turn,
        header.hash,
        header.configs,
    )


def _sampled(
    source: str | Path,
    card: dict[str, str],
    review: ReviewFolder,
    report: BuildReport,
    track: Track,
    tell: Callable[[str], None],
) -> _Gathered:
    with open_source(source, report) as opened:
        report.read_as = described(opened, report)
        tell(report.read_as)
        if card and opened.kind == logodet.KIND:
            raise LogoError("--licence and --credit are for your own images. LogoDet-3K's card has its own.")
        most = min(len(opened.items), report.size or len(opened.items))
        crops = list(track(sample_crops(opened, review, report, report.size, report.seed), most, "Cropping"))
    probe = open_probe(tell) if any(crop.text is None for crop in crops) else None
    labelled = list(track(in_threads(partial(_with_label, review, probe), crops), len(crops), "Labelling"))
    report.test_only = all(candidate.split != "test" for candidate in labelled)
    labelled.sort(key=lambda candidate: candidate.id)
    if labelled:
        review.save(labelled)
    method = (opened.about.method or _METHOD) + (_PROBE_METHOD if probe else "")
    about = opened.about.model_copy(update={"method": method, **card})
    return _Gathered(labelled, about, review.picture)


def _with_label(review: ReviewFolder, probe: LetterProbe | None, candidate: Candidate) -> Candidate:
    if candidate.text is not None:
        return candidate
    proposal = propose(review.picture(candidate), candidate.brand, probe)
    label = vars(proposal) | {"label_source": "ocr"}
    if candidate.logo_type:  # The table gave a type that has text, and no text.
        label["logo_type"] = candidate.logo_type
        if not proposal.text:
            label["doubt"] = "its type has text, but nothing was read"
    return candidate.model_copy(update=label)


def _rows(
    gathered: _Gathered, settled: dict[str, tuple[Decision, str] | None], report: BuildReport
) -> list[Logo]:
    """People's labels come before the source's and OCR's."""
    logos, held = [], Counter[str]()
    for candidate in gathered.candidates:
        picture = gathered.picture(candidate)
        if ruling := settled.get(candidate.id):
            decision, label_source = ruling
            if decision.choice == "leave out":
                report.drop("left out on review", candidate.id)
                continue
            label = {"logo_type": decision.choice, "text": decision.text, "label_source": label_source}
            buckets = {"color": decision.color or candidate.color, "shape": decision.shape or candidate.shape}
            logos.append(_logo(candidate.model_copy(update=label | buckets), picture))
        elif doubt := "people disagree" if candidate.id in settled else candidate.doubt:
            held[doubt] += 1
        else:
            logos.append(_logo(candidate, picture))
    report.held = dict(held.most_common())
    report.rows = dict(Counter(logo.logo_type for logo in logos).most_common())
    return logos


def _logo(candidate: Candidate, picture: Picture) -> Logo:
    shared = candidate.model_dump(include=set(Logo.__dataclass_fields__) - {"family"})
    return Logo(picture=picture, family=candidate.family or family_of(candidate.brand), **shared)


def _mined_before(out: Path, logos: Sequence[Logo]) -> HardList | None:
    """The list of the dataset that is being rebuilt. The runs that it was mined from may be gone."""
    mined = read_manifest(out).hard_lists.get("hard60_symbol") if (out / MANIFEST).exists() else None
    return mined if mined and set(mined.ids) & {logo.id for logo in logos} else None


def _most_stylised(logos: Sequence[Logo], marked: set[str]) -> HardList:
    """Chosen among the logos that are already in `test`, so that no brand ever changes its split."""
    wordmarks = [logo for logo in logos if logo.logo_type == "text"]
    if len(wordmarks) >= HARD_SIZE:
        scores = in_threads(lambda logo: stylisation(logo.picture, logo.text), wordmarks)
        hardness = {
            logo.id: (logo.id in marked, score) for logo, score in zip(wordmarks, scores, strict=True)
        }
        wordmarks.sort(key=lambda logo: hardness[logo.id], reverse=True)
    return HardList(
        ids=tuple(logo.id for logo in wordmarks[:HARD_SIZE]),
        chosen_by="The test wordmarks that were marked as highly stylised on review, then those that OCR reads "
        "worst. No model under test was asked. It is biased against methods that use OCR.",
    )


def _why_empty(report: BuildReport, out: Path) -> str:
    if report.held:
        return (
            f"No logo has a label yet: {sum(report.held.values()):,} are held for review. "
            f"Run `logo-hallucination label {out}`, then build again."
        )
    dropped = "; ".join(f"{some_of(names)} ({why})" for why, names in report.dropped.items())
    return f"{report.source} has no usable logo. Dropped: {dropped or 'none'}."
