"""A checkpoint's network, run by torch."""

import threading
from pathlib import Path

from mmpolyp.engine import jobs  # first: it imports the toolbox quietly

# isort: split
import numpy as np
import torch

from mmpolyp.cuda_graphs import Graphed
from mmpolyp.engine.checkpoint import check_fit, read_checkpoint
from mmpolyp.engine.optim import half_precision
from mmpolyp.engine.rebuild import rebuild
from mmpolyp.errors import InputError, first_line
from mmpolyp.inference.network import About
from mmpolyp.models.preprocessor import Preprocessing


class TorchNetwork:
    def __init__(
        self,
        path: Path,
        config: str | Path | None = None,
        device: str | None = None,
        amp: bool = False,
        cuda_graphs: bool = False,
    ) -> None:
        checkpoint = read_checkpoint(path)
        if config:
            model = jobs.build_model(config)[1].eval()
            check_fit(path, checkpoint, model)
            model.load_state_dict(checkpoint["state_dict"])
            model.data_preprocessor.settings = Preprocessing.of(**checkpoint["meta"]["preprocessing"])
        else:
            model = rebuild(path, checkpoint)
        self.device = device or (
            "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        )
        try:
            self.model = model.to(torch.device(self.device))
        except (AssertionError, ImportError, RuntimeError) as error:
            raise InputError(f"Cannot use the device {self.device}: {first_line(error)}\nTry --device cpu.") from error
        self._kind, self._amp = torch.device(self.device).type, amp
        if cuda_graphs and self._kind != "cuda":
            raise InputError(f"CUDA graphs need an NVIDIA GPU, and the device is {self.device}. Leave them out.")
        self._run = Graphed(self._logits) if cuda_graphs else self._logits
        self._lock = threading.Lock()
        names = list(map(str, (checkpoint["meta"].get("dataset_meta") or {}).get("classes", ())))
        if len(names) != model.num_classes:
            names = ["background", *(f"class {n}" for n in range(1, model.num_classes))]
        settings, threshold = model.data_preprocessor.settings, model.decode_head.threshold
        self.about = About(settings.size, settings.resize, tuple(names), 0.5 if threshold is None else threshold)

    @torch.inference_mode()
    def __call__(self, frames: np.ndarray) -> np.ndarray:
        inputs = self.model.data_preprocessor.normalise(torch.from_numpy(frames).to(self.device), "bgr")
        with self._lock:  # a graph has one input and one result
            return self._run(inputs).float().cpu().numpy()

    def _logits(self, inputs: torch.Tensor) -> torch.Tensor:
        if not self._amp:
            return self.model.logits(inputs)
        # A graph must not point into autocast's cache, which ends with this block.
        with torch.autocast(self._kind, half_precision(self._kind), cache_enabled=False):
            return self.model.logits(inputs)
