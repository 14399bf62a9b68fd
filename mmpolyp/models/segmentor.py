"""The segmentor that joins a backbone to a head."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any
from unittest import mock

import torch
from mmengine import Config, ConfigDict, dist
from mmengine.model import revert_sync_batchnorm
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.models.decode_heads import decode_head as stock_head
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from timm.layers import convert_sync_batchnorm
from torch import Tensor, nn
from torch.nn import functional

from mmpolyp.errors import InputError, first_line
from mmpolyp.models.backbones.stock import TIMM_WRAPPERS, as_timm_encoder, load_init_cfg_strictly
from mmpolyp.models.decode_heads import BasePolypHead
from mmpolyp.models.description import describe, difference
from mmpolyp.models.kernels import use_fast_kernels
from mmpolyp.models.preprocessor import DEFAULT_SIZE, PolypPreprocessor, Preprocessing, as_size
from mmpolyp.models.weights import misfit

FLIPS = {"horizontal": (3,), "vertical": (2,), "diagonal": (2, 3)}


@MODELS.register_module()
class PolypSegmentor(EncoderDecoder):
    """The toolbox's ``EncoderDecoder``, which also:

    - finds the head's ``in_channels`` and the input's normalisation from the backbone;
    - cuts one-channel predictions at 0.5, and resizes them as their frames were resized;
    - refuses a checkpoint of another network, and takes a checkpoint's preprocessing;
    - shares BatchNorm statistics when it trains on several GPUs.
    """

    data_preprocessor: PolypPreprocessor
    #: The ``scales`` and ``flips`` that tests average over, if any.
    tta: dict[str, list] | None = None

    def __init__(
        self,
        backbone: dict[str, Any],
        decode_head: dict[str, Any],
        neck: Any = None,
        data_preprocessor: dict[str, Any] | None = None,
        test_cfg: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        test_cfg = ConfigDict(test_cfg or {"mode": "whole"})
        if backbone["type"] in TIMM_WRAPPERS:
            backbone = as_timm_encoder(backbone)
        self._probe_size = [min(side, 1024) for side in as_size((data_preprocessor or {}).get("size", DEFAULT_SIZE))]
        super().__init__(backbone, decode_head, neck, test_cfg=test_cfg, **kwargs)
        self.data_preprocessor = self._build_preprocessor(data_preprocessor or {})
        parts = {"backbone": backbone, "neck": neck, "decode_head": self._head_cfg}
        parts["auxiliary_head"] = kwargs.get("auxiliary_head")
        parts["test_cfg"] = test_cfg if test_cfg.get("mode", "whole") != "whole" else None
        self.description = describe({"type": type(self), **{key: part for key, part in parts.items() if part}})
        use_fast_kernels(self)
        if dist.get_world_size() > 1 and dist.get_backend() == "nccl":
            # timm's converter, because the toolbox's drops the activation from timm's norm layers.
            convert_sync_batchnorm(self)
        elif dist.get_world_size() > 1:
            for name, part in self.named_children():  # CPUs cannot share statistics
                if any(isinstance(layer, nn.SyncBatchNorm) for layer in part.modules()):
                    setattr(self, name, revert_sync_batchnorm(part))

    def init_weights(self) -> None:
        if not getattr(self.backbone, "is_init", True):
            load_init_cfg_strictly(self.backbone)
        super().init_weights()

    def _init_decode_head(self, decode_head: dict[str, Any]) -> None:
        self._head_cfg = self._completed(decode_head)
        super()._init_decode_head(self._head_cfg)

    def _init_auxiliary_head(self, heads: Any) -> None:
        complete = self._completed
        super()._init_auxiliary_head(
            list(map(complete, heads)) if isinstance(heads, list) else heads and complete(heads)
        )

    def _completed(self, head_cfg: dict[str, Any]) -> dict[str, Any]:
        head = dict(head_cfg)
        kind = MODELS.get(head["type"]) if isinstance(head["type"], str) else head["type"]
        is_ours = inspect.isclass(kind) and issubclass(kind, BasePolypHead)
        if "in_channels" not in head:
            widths = self._probe_widths()
            index = head.get("in_index", range(len(widths)) if is_ours else -1)
            if not all(-len(widths) <= i < len(widths) for i in ([index] if isinstance(index, int) else index)):
                raise InputError(
                    f"{kind and kind.__name__} reads the maps {index}, counted from 0, and the backbone gives "
                    f"{len(widths)}. Correct its in_index, or keep the backbone that it was made for."
                )
            head["in_channels"] = widths[index] if isinstance(index, int) else [widths[i] for i in index]
        if head.get("out_channels") == 1:
            head.setdefault("threshold", 0.5)
        return head

    @torch.no_grad()
    def _probe_widths(self) -> list[int]:
        height, width = self._probe_size
        self.eval()
        try:
            maps = self.extract_feat(torch.zeros(1, 3, height, width))
        except (AssertionError, RuntimeError, ValueError) as error:
            raise InputError(
                f"The backbone{' with its neck' * self.with_neck} cannot take an input of {width}×{height}: "
                f"{first_line(error)}\nChoose another --size, or correct its options."
            ) from error
        self.train()
        # A map has the input's proportions, but for rounding.
        if isinstance(maps, Tensor) or any(
            x.ndim != 4 or abs(x.shape[2] * width - x.shape[3] * height) > 2 * (height + width) for x in maps
        ):
            raise InputError(
                f"{type(self.backbone).__name__} does not give a list of NCHW maps. "
                "Set it to give them (mmpretrain's ConvNeXt takes gap_before_final_norm=False), or add a neck."
            )
        return [x.shape[1] for x in maps]

    def _build_preprocessor(self, config: dict[str, Any]) -> PolypPreprocessor:
        expected = getattr(self.backbone, "pretrained_cfg", {})
        step = -1 if config.get("channel_order") == "bgr" else 1
        statistics = {key: [255 * x for x in expected[key][::step]] for key in ("mean", "std") if key in expected}
        if config.get("type", "PolypPreprocessor") == "SegDataPreProcessor":
            raise InputError("PolypSegmentor resizes in its preprocessor. Set its type to PolypPreprocessor.")
        return MODELS.build({"type": "PolypPreprocessor", **statistics, **config})

    def loss(self, inputs: Tensor, data_samples: list[SegDataSample]) -> dict[str, Tensor]:
        # With one channel, a stock head's accuracy is just the background's share of the pixels.
        # Counting it would also wait for the GPU.
        with mock.patch.object(stock_head, "accuracy", lambda *given, **options: None):
            return {key: value for key, value in super().loss(inputs, data_samples).items() if "acc_seg" not in key}

    def logits(self, inputs: Tensor) -> Tensor:
        """The logits of a preprocessed batch, at its size."""
        size = inputs.shape[2:]
        return self.inference(inputs, [{"ori_shape": size, "img_shape": size}])  # the toolbox reads only the first

    def _forward(self, inputs: Tensor, data_samples: Any = None) -> Tensor:
        return self.logits(inputs)

    def predict(self, inputs: Tensor, data_samples: Sequence[SegDataSample] | None = None) -> list[SegDataSample]:
        return self.postprocess_result(self.logits(inputs), data_samples)

    def test_step(self, data: dict[str, Any]) -> list[SegDataSample]:
        if not self.tta:
            return super().test_step(data)
        views, size = [], self.data_preprocessor.settings.size
        for scale in self.tta["scales"]:
            batch = self.data_preprocessor(data, scale=scale)
            for axes in ((), *(FLIPS[name] for name in self.tta["flips"])):
                logits = self.logits(batch["inputs"].flip(axes)).flip(axes)
                views.append(functional.interpolate(logits, size, mode="bilinear", align_corners=False))
        return self.postprocess_result(torch.stack(views).mean(0), batch["data_samples"])

    def postprocess_result(
        self, seg_logits: Tensor, data_samples: Sequence[SegDataSample] | None = None
    ) -> list[SegDataSample]:
        """Adds to each sample, at its frame's own size, the labels and the map behind them.

        As in the toolbox, ``seg_logits`` holds probabilities if there is one channel, and logits if
        there are several. ``native_logits`` are the logits at the network's input size.
        """
        samples = list(data_samples or (SegDataSample() for _ in seg_logits))
        for logits, sample in zip(seg_logits.float(), samples, strict=True):
            shape = tuple(sample.get("ori_shape", logits.shape[1:]))
            # Corners are not aligned, whatever the head does inside: this undoes the frame's resize.
            scores = functional.interpolate(logits[None], shape, mode="bilinear", align_corners=False)[0]
            if len(scores) == 1:
                scores = scores.sigmoid()
                labels = (scores > self.decode_head.threshold).long()
            else:
                labels = scores.argmax(0, keepdim=True)
            sample.set_data({"seg_logits": PixelData(data=scores), "pred_sem_seg": PixelData(data=labels)})
            sample.native_logits = logits
        return samples

    @property
    def cfg(self) -> Config:
        """The config that the toolbox's ``init_model`` attaches, and ``inference_model`` takes its pipeline from."""
        # After one array, `inference_model` leaves a loader in place that can read no path.
        for step in self._cfg.get("test_pipeline", [])[:1]:
            if step == {"type": "LoadImageFromNDArray"}:
                step["type"] = "LoadPolypImage"
        return self._cfg

    @cfg.setter
    def cfg(self, config: Config) -> None:
        self._cfg = config

    def identity(self) -> dict[str, Any]:
        """What a checkpoint says about the network that its weights belong to."""
        return {"model": self.description, "preprocessing": self.data_preprocessor.settings.as_dict()}

    def misfit(self, state: Mapping[str, Tensor], identity: Mapping[str, Any]) -> str | None:
        """Why these weights are not for this network, if they aren't."""
        problem = difference(identity["model"], self.description) if "model" in identity else None
        return problem or misfit(state, nn.Module.state_dict(self))

    # The identity also rides in the state dict's metadata. That is all that reaches the model from the
    # toolbox's `init_model`, which runs no hooks and only warns about weights that don't fit.

    def _save_to_state_dict(self, destination: Any, prefix: str, keep_vars: bool) -> None:
        super()._save_to_state_dict(destination, prefix, keep_vars)
        if hasattr(destination, "_metadata"):
            destination._metadata[prefix[:-1]].update(self.identity())

    def _load_from_state_dict(self, state: Any, prefix: str, metadata: Any, *args: Any) -> None:
        own = {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}
        if problem := self.misfit(own, metadata):
            raise InputError(f"The checkpoint does not fit the config: {problem}. Use the config that made it.")
        if "preprocessing" in metadata and self.data_preprocessor.from_checkpoint:
            self.data_preprocessor.settings = Preprocessing.of(**metadata["preprocessing"])
        super()._load_from_state_dict(state, prefix, metadata, *args)
