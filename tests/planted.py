"""Logos, and a model whose hallucinations have a known cause in its real projector."""

from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image

from logo_hallucination.images.picture import Picture
from logo_hallucination.models.interface import Reply
from logo_hallucination.models.local.model import LocalModel
from logo_hallucination.models.open_model import open_local


def write_logos(folder, symbols=130, texts=20):
    """A plain dataset of random colour blocks. Text logos alone start with a black pixel."""
    rng, lines = np.random.default_rng(0), ["file_name,text,brand"]
    for index in range(symbols + texts):
        pixels = rng.integers(1, 256, (3, 3, 3), dtype=np.uint8).repeat(12, 0).repeat(12, 1)
        pixels[0, 0] *= index < symbols
        Image.fromarray(pixels).save(folder / f"{index}.png")
        lines.append(f"{index}.png,{'' if index < symbols else 'WORD'},<b>maker{index}")
    (folder / "metadata.csv").write_text("\n".join(lines))
    return folder


@dataclass(frozen=True)
class Planted(LocalModel):
    """Reads text logos, and claims text in a symbol when one pooled dimension, less the bias, is high."""

    dim: int = 0
    threshold: float = 0.0

    def settings(self):
        return {**super().settings(), "planted": [self.dim, self.threshold]}

    def excess(self, picture: Picture):
        (tokens,) = self.visual_tokens([picture])
        return float(tokens[:, self.dim].mean()) - self.threshold

    def no_text_gaps(self, pictures, prompt):
        return [np.inf if _has_text(picture) else max(0, self.excess(picture)) for picture in pictures]

    def answer(self, questions):
        for index, question in enumerate(questions):
            if _has_text(question.picture):
                yield index, Reply("WORD")
            else:
                claims = self.excess(question.picture) > self.logit_bias
                yield index, Reply(f"Ghost{question.picture.digest[:2]}" if claims else "NONE")


def _has_text(picture):
    return picture.image().getpixel((0, 0)) == (0, 0, 0)


def plant(folder, logos):
    """Choose a dimension whose median is above zero, so that half the symbols hallucinate until it is masked."""
    model = open_local(folder, device="cpu", dtype="float32").without_disk_cache()
    pooled = torch.stack([tokens.mean(0) for tokens in model.visual_tokens(x.picture for x in logos[:30])])
    medians = pooled.quantile(0.5, dim=0)
    dim = int((pooled.std(0) * (medians > 0)).argmax())
    return Planted(model.weights, dim=dim, threshold=float(medians[dim]))
