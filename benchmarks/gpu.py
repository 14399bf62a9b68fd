"""The GPU's settings, each checked against float32. It stops after nine and a half minutes.

Without a GPU, it rehearses on the CPU all but CUDA graphs and NCCL.
"""

import subprocess
import sys
import time
from pathlib import Path

import inputs
import numpy as np
import torch
from timing import MMPOLYP, last_epoch, median_ms, timed

from mmpolyp import Predictor
from mmpolyp.sources.images import read_image

HEADINGS = ("Config", "Work", "Speed", "Against float32")
CONFIGS = ("canet_pvt_kvasir", "dmhfr_pvt_fiveset")
_SECONDS = 570
_LOGITS_WITHIN, _LOSS_WITHIN = 0.25, 0.1  # on random weights, bfloat16 alone is off by several percent
_DIST_TRAIN = Path(__file__).resolve().parents[1] / "tools/dist_train.sh"


def rows(configs, folder, data, images):
    end = time.monotonic() + _SECONDS
    data = inputs.dataset(folder / "set", images, data)
    frames = max(images // 2, 10)
    clips = {count: inputs.video(folder / f"{count}.mp4", data / "images", count) for count in (5, frames)}
    models = [_Model(name, folder / str(number), data, end) for number, name in enumerate(configs)]
    processes = 2 ** int(np.log2(torch.cuda.device_count() or 2))
    # The least certain to finish in time come last.
    steps = [(model, model.latency, ()) for model in models]
    fastest = ("--amp", *["--cuda-graphs"] * torch.cuda.is_available())
    steps += [(model, model.training, flags) for flags in ((), fastest) for model in models]
    steps += [(models[0], models[0].video, (clips, fastest))]
    steps += [(model, model.training, ("--amp",)) for model in models if len(fastest) > 1]
    steps += [(models[0], models[0].launching, (processes,)), (models[0], models[0].resuming, ())]
    steps += [(model, model.training, ("--amp", "--compile")) for model in models]
    for model, step, arguments in steps:
        try:
            yield from ((f"`{model.name}`", *row) for row in step(*arguments))
        except subprocess.TimeoutExpired:
            yield f"`{model.name}`", step.__name__, "out of time", ""
    if failures := [failure for model in models for failure in model.failures]:
        sys.exit(f"Too far from float32: {'; '.join(failures)}")


class _Model:
    def __init__(self, name, folder, data, end):
        folder.mkdir()
        self.name, self.folder, self.data, self.end = name, folder, data, end
        self.config = inputs.config(folder / "config.py", name, data)
        self.weights = inputs.checkpoint(folder / "weights.pth", name)
        self.loss, self.failures = None, []

    def latency(self):
        frames = [read_image(file) for file in sorted((self.data / "images").iterdir())[:2]]
        exact = self._logits(Predictor(self.weights, device="cpu"), frames)
        settings = [{}, {"amp": True}] + [{"amp": True, "cuda_graphs": True}] * torch.cuda.is_available()
        for options in settings:
            predictor, work = Predictor(self.weights, **options), ", ".join(["one frame", *options])
            error = np.linalg.norm(self._logits(predictor, frames) - exact) / np.linalg.norm(exact - exact.mean())
            pixels = predictor.prepare(frames[0]).pixels[None]
            each = median_ms(lambda network=predictor.network, pixels=pixels: network(pixels), rounds=20)
            yield work, f"{each:.1f} ms", self._checked(work, "logits", error, _LOGITS_WITHIN)

    @staticmethod
    def _logits(predictor, frames):
        return np.concatenate([predictor.network(predictor.prepare(frame).pixels[None]) for frame in frames])

    def training(self, *flags):
        return self._train(" ".join(["train", *flags]), (*MMPOLYP, "train", self.config, *flags))

    def launching(self, processes):
        work = f"dist_train.sh {processes} --amp{', which exchanges nothing' * (processes == 1)}"
        return self._train(work, (_DIST_TRAIN, self.config, processes, "--amp"))

    def resuming(self):
        """On a GPU in scaled float16, as older ones train."""
        wrapper = "AmpOptimWrapper" if torch.cuda.is_available() else "OptimWrapper"
        command = (*MMPOLYP, "train", self.config, "--resume", "--cfg-options", f"optim_wrapper.type={wrapper}")
        work = f"train with {wrapper}, resumed"
        self._timed(*command, *self._options(work, 1))
        yield from self._train(work, command)

    def _options(self, work, epochs):
        return "--pretrained", "none", "--epochs", epochs, "--work-dir", self.folder / work.replace(" ", "_")

    def _train(self, work, command):
        self._timed(*command, *(options := self._options(work, 2)))
        epoch = last_epoch(options[-1])
        self.loss = self.loss or epoch["loss"]
        speed = f"{epoch['images'] / epoch['seconds']:.0f} images/s"
        speed += f" ({epoch['images'] / epoch['training']:.0f} in its steps)"
        speed += f", {epoch['validation'] / epoch['seconds']:.0%} validating"
        speed += f", {epoch['gigabytes']:.1f} GB" if "gigabytes" in epoch else ""
        speed += f", {epoch['busy']:.0f}% busy" if epoch.get("busy") else ""
        yield work, speed, self._checked(work, "loss", abs(epoch["loss"] / self.loss - 1), _LOSS_WITHIN)

    def video(self, clips, flags):
        command = (*MMPOLYP, "predict", self.weights, "--out", self.folder / "video", *flags)
        short, long = (self._timed(*command, clip) for clip in clips.values())
        yield f"1080p video {' '.join(flags)}", f"{(max(clips) - min(clips)) / (long - short):.0f} frames/s", ""

    def _timed(self, *command):
        return timed(*command, timeout=max(self.end - time.monotonic(), 0))[0]

    def _checked(self, work, what, error, limit):
        if not error <= limit:
            self.failures.append(f"{self.name}, {work}")
        return f"{what} off by {error:.1%}"
