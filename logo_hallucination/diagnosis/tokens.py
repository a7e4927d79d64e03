"""A diagnosis token by token: where claimed words lie among the visual tokens, and where the model looks."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch import Tensor
from torch.nn.functional import normalize

from ..data.logos import Logo
from ..models.local.attention import attention_map
from ..models.local.model import LocalModel
from ..scoring.matching import normalise
from ..scoring.rates import Difference, paired_difference
from ..scoring.verdicts import Judgement
from .results import Attention, Projection

MAX_CLAIMS = 300  # Each is compared with every other's logo.
CLAIM_TOKENS = 8
PANELS = 3
POINTS_A_PANEL = 600
MAPS = {("symbol", False): 4, ("symbol", True): 2, ("text", True): 2}  # By logo type and correctness.

ClaimedText = tuple[Logo, str]


def claims_of(logos: Sequence[Logo], judgements: Sequence[Judgement]) -> list[ClaimedText]:
    """The symbols for which text was claimed. Brand leaks, the paper's own phenomenon, come first."""
    pairs = sorted(zip(logos, judgements, strict=True), key=lambda pair: not pair[1].brand_leak)
    return [(logo, j.claim) for logo, j in pairs if logo.logo_type == "symbol" and j.claim][:MAX_CLAIMS]


def closeness(model: LocalModel, claims: Sequence[ClaimedText]) -> Difference:
    """How much nearer a claim's tokens lie to their own logo's tokens than to other hallucinated logos'.

    Nearness is the cosine to the nearest visual token, averaged over the claim's tokens.
    """
    wordings = np.array([normalise(claim) for _, claim in claims])
    if len(set(wordings)) < 2:
        return Difference(None, None, None, 0)
    words = [_embed(model, claim)[1] for _, claim in claims]
    every_word, lengths = torch.cat(words), [len(each) for each in words]
    rows = []
    for tokens in model.visual_tokens(logo.picture for logo, _ in claims):
        nearest = (every_word @ normalize(tokens, dim=-1).T).amax(1)
        rows.append([float(part.mean()) for part in nearest.split(lengths)])
    nearness = np.array(rows)  # (logos, claims)
    others = nearness.mean(0, where=wordings[:, None] != wordings).tolist()
    return paired_difference(others, nearness.diagonal().tolist(), [logo.brand for logo, _ in claims])


def project(model: LocalModel, claims: Sequence[ClaimedText]) -> list[Projection]:
    """PCA of the first few logos' visual tokens, together with the tokens of their claims."""
    _, no_text = _embed(model, "NONE")
    projections = []
    for logo, claim in claims[:PANELS]:
        (tokens,) = model.visual_tokens([logo.picture])
        # Projectors give far longer vectors than embedding tables do, so only directions are compared.
        visual = normalize(tokens[:: -(-len(tokens) // POINTS_A_PANEL)], dim=-1)
        names, words = _embed(model, claim)
        pca = PCA(2, random_state=0).fit(torch.cat([visual, words]).numpy())
        seen, said, right = (
            pca.transform(part.numpy()).astype(float).round(4).tolist() for part in (visual, words, no_text)
        )
        projections.append(
            Projection(
                brand=logo.brand,
                claim=claim,
                visual=seen,
                output=list(zip(names, said, strict=True)),
                no_text=right,
                explained=pca.explained_variance_ratio_.tolist(),
            )
        )
    return projections


def _embed(model: LocalModel, text: str) -> tuple[list[str], Tensor]:
    """The first tokens of an answer that starts with `text`, and their unit input embeddings."""
    with model.session() as network, torch.no_grad():
        ids = network.chat.reply_tokens("?", text)[:CLAIM_TOKENS]
        table = network.model.get_input_embeddings()
        vectors = table(torch.tensor(ids, device=table.weight.device)).float().cpu()
        return [network.chat.tokenizer.decode([token]).strip() for token in ids], normalize(vectors, dim=-1)


def attention_examples(
    base: LocalModel,
    masked: LocalModel,
    logos: Sequence[Logo],
    before: Sequence[Judgement],
    after: Sequence[Judgement],
    prompt: str,
) -> list[Attention]:
    """Both models' maps for the first few logos of each kind, chosen on the base model's answers alone."""
    if not base.weights.network.known_family:
        return []
    rows = list(zip(logos, before, after, strict=True))
    examples = []
    for kind, count in MAPS.items():
        alike = [row for row in rows if (row[0].logo_type, row[1].verdict == "correct") == kind]
        for logo, old, new in alike[:count]:
            first, second = (attention_map(model, logo.picture, prompt).tolist() for model in (base, masked))
            examples.append(
                Attention(
                    id=logo.id,
                    brand=logo.brand,
                    logo_type=logo.logo_type,
                    answers=(old.answer, new.answer),
                    verdicts=(old.verdict, new.verdict),
                    maps=(first, second),
                )
            )
    return examples
