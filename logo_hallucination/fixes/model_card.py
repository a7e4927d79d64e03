"""The model card of a patched checkpoint."""

from huggingface_hub import ModelCardData

from ..citations import BUILT_IN_ARTWORK, bibtex
from ..data.logos import BUILT_IN
from ..models.local.checkpoint import Checkpoint
from ..models.projector_fix import FIX_FILE, FIX_FOLDER, Fix
from .licence import licence_fields, terms_of
from .methods import METHODS, Method

UNMEASURED = "This fix has not been measured. `logo-hallucination evaluate` measures it."
_MERGED = """\
The fix is folded into the weights. The architecture and the processor are the base model's, so the checkpoint
loads with plain transformers, and costs the same to run.

```python
from transformers import pipeline

ask = pipeline("image-text-to-text", model="PATH_OR_REPO_ID")
question = "What text is written in this image? If there is no text, answer NONE."
content = [{"type": "image", "url": "logo.png"}, {"type": "text", "text": question}]
print(ask(text=[{"role": "user", "content": content}], return_full_text=False))
```"""
_ADAPTER = """\
The fix is a PEFT adapter on those weights alone. `merge_and_unload()` folds it in, so that it costs nothing to run.

```python
from peft import PeftModel
from transformers import AutoModelForImageTextToText

base = AutoModelForImageTextToText.from_pretrained("{base}")
model = PeftModel.from_pretrained(base, "PATH_OR_REPO_ID")
```"""
_CARD = """\
---
{front_matter}
---

# {title}, patched against logo hallucination

Vision-language models claim to read a brand's name in a logo that has no text. This is `{base}` with one change,
to {where}: the fix {method}.{tuned}

{usage}

`{fix_file}` is the fix by itself, for the `logo-hallucination` package.

## Results

{results}

## Citing

```bibtex
{bibtex}
```

## Licence

{licence} Logos and brand names are their owners' trademarks.{notices}
"""


def model_card(fix: Fix, base: Checkpoint | None, *, adapter: bool = False) -> str:
    """The card, with the figures that the fix carries. The licence is the base model's."""
    origin = fix.origin
    licence = licence_fields(base)
    front_matter = ModelCardData(
        base_model=origin.base_model if origin.base_revision else None,  # The Hub accepts only its own ids.
        library_name="peft" if adapter else "transformers",
        pipeline_tag="image-text-to-text",
        tags=["logo-hallucination", origin.method],
        **licence,
    )
    method = METHODS.get(origin.method, Method("", "zeroes {k} output dimensions"))
    name = licence["license_name"] or licence["license"]
    return _CARD.format(
        front_matter=front_matter.to_yaml(),
        title=origin.base_model.rpartition("/")[2],
        base=origin.base_model + (f"@{origin.base_revision[:12]}" if origin.base_revision else ""),
        where=method.where,
        method=method.edit.format(k=len(fix.dims)),
        tuned=f"\nIt was fitted on the `train` split of `{origin.tuned_on}`." if origin.tuned_on else "",
        fix_file=f"{FIX_FOLDER}/{FIX_FILE}",
        usage=_ADAPTER.format(base=origin.base_model) if adapter else _MERGED,
        results=fix.results.strip() or UNMEASURED,
        notices="".join(f"\n\n{terms.summary}" for terms in terms_of(base)),
        bibtex=bibtex(*BUILT_IN_ARTWORK if origin.tuned_on == BUILT_IN else [origin.tuned_on or ""]),
        licence=f"The base model's licence, `{name}`, applies."
        if name
        else "The base model's terms apply. Its card names no licence, so check them before you share this.",
    )
