"""The vision tower's work: done once an image, kept as the projector's input, and replayed.

Replaying runs the model's own `get_image_features` with the tower's blocks skipped and the kept input put
in at the projector. So each family's tiling, reordering and unpadding is its own code, and a fix takes effect.
For a fix that edits the tower's last blocks too, their input is what is kept, and they run in each replay.
"""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from itertools import batched, groupby
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from ...errors import LogoError
from ...images.picture import Picture
from ...parallel import in_threads
from ...storage import digest
from .chat import BLANK, Chat, Wording
from .features import Features, FeatureStore
from .fingerprint import model_fingerprint, runs_callers_code
from .hardware import Batcher, autocast_dtype
from .projector import Projector

_LIVE_INPUT = "live blocks"
# The language model reads none of these.
_TOWER_OUTPUTS = ("last_hidden_state", "hidden_states", "attentions")
# Entries of a config that have no bearing on an image, and that training or saving changes.
_NOT_ABOUT_IMAGES = re.compile(
    r"text_config|use_cache|vocab_size|dtype|_name_or_path|architectures|.*_token_id"
)


class Vision:
    def __init__(
        self,
        model: Any,
        chat: Chat,
        projector: Projector,
        known_family: bool,
        call: str | None,
        live_blocks: int = 0,
    ) -> None:
        self.model, self.chat, self.projector, self.call = model, chat, projector, call
        self.tower = model.get_encoder(modality="image")
        if (
            self.tower is model
            or chat.image_token is None
            or not hasattr(model.base_model, "get_image_features")
        ):
            raise LogoError(f"A {model.config.model_type} model does not expose its image features.")
        self.batcher = Batcher(1 if model.device.type == "cpu" else 16)  # A CPU gains nothing from a batch.
        stacks = [
            stack
            for stack in self.tower.modules()
            if isinstance(stack, nn.ModuleList)
            and not any(layer.module in stack for layer in projector.layers)
        ]
        self.blocks = list(
            max(stacks, key=lambda stack: sum(p.numel() for p in stack.parameters()), default=[])
        )
        self.live = self.blocks[-live_blocks:] if live_blocks else []
        self.blocks = [block for block in self.blocks if block not in self.live]
        if live_blocks and not (self.live and self._replays_exactly()):
            raise LogoError(
                f"The last blocks of a {model.config.model_type} model's vision tower cannot be run by "
                "themselves, so they cannot be adapted. Choose --method lora."
            )
        if not known_family and not self._replays_exactly():
            self.blocks = []

    @property
    def _cuts(self) -> dict[str, nn.Module]:
        """The modules whose input may be kept, by its name among an image's features."""
        cuts = {layer.name: layer.module for layer in self.projector.layers}
        return cuts | {_LIVE_INPUT: self.live[0]} if self.live else cuts

    def _later_parts(self) -> list[nn.Module]:
        """The modules that have no bearing on the projector's input."""
        language = self.model.get_decoder(), self.model.get_output_embeddings()
        parts = [part for part in language if part is not None and self.tower not in part.modules()]
        parts += [layer.module for layer in self.projector.layers if not layer.module._forward_pre_hooks]
        return parts + self.live

    @cached_property
    def _key(self) -> str:
        """What decides the projector's input. Models that differ only from the projector on agree on it."""
        later = self._later_parts()
        return digest(
            model_fingerprint(self.model, leave_out=later),
            self.call if self.call and runs_callers_code(self.model, leave_out=later) else None,
            _about_images(self.model.config.to_dict()),
            self.model.config._attn_implementation,
            self.model.device.type,
            self.chat.processor.to_json_string(),
            self.chat.processor.image_processor.to_json_string(),
            self.chat.switches,
            transformers.__version__,  # Its preprocessing may change.
            list(self._cuts),
        )

    def key(self, picture: Picture, wording: Wording) -> str:
        return f"{digest(self._key, wording.head, autocast_dtype(self.model.device.type))}/{picture.digest}"

    def features(self, pictures: Sequence[Picture], wording: Wording, store: FeatureStore) -> list[Features]:
        """Each picture's features, encoding only those that `store` lacks."""
        found: dict[Picture, Features] = {}
        missing = []
        for picture in dict.fromkeys(pictures):
            if saved := store.get(self.key(picture, wording)):
                found[picture] = Features.from_bytes(saved)
            else:
                missing.append(picture)

        def process(picture: Picture) -> dict[str, Tensor]:
            return self.chat.encode([picture.image()], wording.text)

        def encode(batch: Sequence[Picture]) -> None:
            # The first goes alone: it may switch the tokenizer's padding off, which fails while another uses it.
            processed = [process(batch[0]), *in_threads(process, batch[1:])]
            encoded = [
                item for _, alike in groupby(processed, _geometry) for item in self._encode(list(alike))
            ]
            for picture, features in zip(batch, encoded, strict=True):
                found[picture] = features
                store.set(self.key(picture, wording), features.to_bytes())

        list(self.batcher.run(missing, encode))
        return [found[picture] for picture in pictures]

    def project(self, features: Sequence[Features]) -> Any:
        """The images as the language model gets them, through the projector as it is now."""
        with _skipped(self.blocks):
            outputs = [
                self._replay(batch)
                for _, alike in groupby(features, _kept_geometry)
                for batch in batched(alike, self.batcher.size)
            ]
        fields = [name for name in outputs[0] if name not in _TOWER_OUTPUTS]
        return type(outputs[0])(**{name: _join([output[name] for output in outputs]) for name in fields})

    def _image_features(self, inputs: Mapping[str, Tensor]) -> Any:
        encode = self.model.base_model.get_image_features
        taken = {
            name: inputs[name].to(self.model.device)
            for name in inspect.signature(encode).parameters
            if name in inputs
        }
        taken["pixel_values"] = taken["pixel_values"].to(self.model.dtype)
        return encode(**taken, return_dict=True)

    @torch.no_grad()
    def _encode(self, alike: list[dict[str, Tensor]]) -> list[Features]:
        """Run the tower on processed images of one geometry, which makes equal shares of each batch."""
        seen: dict[str, Tensor] = {}

        def keep(name: str, _: nn.Module, args: tuple[Tensor, ...]) -> None:
            if _LIVE_INPUT not in seen:  # All that comes after it is worked out again.
                seen[name] = args[0]

        with ExitStack() as hooks, _skipped(self.live):
            for name, module in self._cuts.items():
                hooks.enter_context(module.register_forward_pre_hook(partial(keep, name)))
            for first in self.blocks[:1]:
                hooks.enter_context(first.register_forward_pre_hook(_in_row_order))
            self._image_features(_stacked(alike))
        if not self.live and len(seen) < len(self.projector.layers):
            raise LogoError(
                f"{self.projector.layers[0].name} is not on the image's path, so it is no projector."
            )
        encoded = []
        for index, item in enumerate(alike):
            ids = item["input_ids"]
            cut = self.chat.head_length(ids[0])
            tokens = {
                name: tensor[:, :cut].clone() for name, tensor in item.items() if tensor.shape == ids.shape
            }
            layout = {
                name: _compact(name, tensor)
                for name, tensor in item.items()
                if name not in (*tokens, "pixel_values")
            }
            inputs = {
                name: tensor.chunk(len(alike))[index].cpu().contiguous().clone()
                for name, tensor in seen.items()
            }
            encoded.append(Features(tokens, layout, torch.tensor(item["pixel_values"].shape), inputs))
        return encoded

    def _replay(self, alike: Sequence[Features]) -> Any:
        """Images of one geometry, as one batch."""
        with ExitStack() as hooks:
            for name, kept in _stacked([item.projector_inputs for item in alike]).items():
                swap = partial(lambda kept, _, args: (kept.to(args[0].device), *args[1:]), kept)
                hooks.enter_context(self._cuts[name].register_forward_pre_hook(swap))
            rows, *shape = alike[0].pixel_shape.tolist()
            # Ones, because SmolVLM takes an all-zero tile for padding.
            pixels = torch.ones(rows * len(alike), *shape, dtype=self.model.dtype, device=self.model.device)
            return self._image_features({"pixel_values": pixels, **_stacked([item.layout for item in alike])})

    @torch.no_grad()
    def _replays_exactly(self) -> bool:
        """Whether an unknown tower, whose blocks may return tuples or change shapes, can be skipped."""
        processed = self.chat.encode([BLANK], "?")
        features = self._encode([processed])
        try:
            replayed = self.project(features).pooler_output
        except (RuntimeError, ValueError, TypeError, IndexError):
            return False
        return torch.equal(replayed[0], self._image_features(processed).pooler_output[0])


@contextmanager
def _skipped(blocks: Sequence[nn.Module]) -> Iterator[None]:
    own = [vars(block).get("forward") for block in blocks]  # accelerate sets one for several GPUs.
    for block in blocks:
        vars(block)["forward"] = lambda hidden_states, *_, **__: hidden_states
    try:
        yield
    finally:
        for block, forward in zip(blocks, own, strict=True):
            del block.forward
            if forward:
                vars(block)["forward"] = forward


def _in_row_order(_: nn.Module, args: tuple[Any, ...]) -> tuple[Any, ...]:
    """Patch embeddings come transposed, and stay so through every block, whose norms would each copy them."""
    return tuple(arg.contiguous() if isinstance(arg, Tensor) else arg for arg in args)


def _about_images(config: dict[str, Any]) -> dict[str, Any]:
    return {
        str(name): _about_images(value) if isinstance(value, dict) else str(value)
        for name, value in config.items()
        if not _NOT_ABOUT_IMAGES.fullmatch(str(name))
    }


def _geometry(processed: dict[str, Tensor]) -> dict[str, Any]:
    return {
        name: tensor.shape if name.startswith("pixel") else tensor.tolist()
        for name, tensor in processed.items()
    }


def _kept_geometry(features: Features) -> dict[str, Any]:
    return {"pixel_values": features.pixel_shape.tolist(), **_geometry(features.layout)}


def _stacked(alike: Sequence[dict[str, Tensor]]) -> dict[str, Tensor]:
    return {name: torch.cat([item[name] for item in alike]) for name in alike[0]}


def _compact(name: str, tensor: Tensor) -> Tensor:
    return (tensor.to(torch.uint8) if name.endswith("mask") else tensor).contiguous()


def _join(parts: list[Any]) -> Any:
    """Several images' outputs as one batch's: a tensor, a list by image, or a list by layer of those."""
    if isinstance(parts[0], Tensor):
        return torch.cat(parts)
    if all(isinstance(item, Tensor) for item in parts[0]):
        return [item for part in parts for item in part]
    return [_join(list(layer)) for layer in zip(*parts, strict=True)]
