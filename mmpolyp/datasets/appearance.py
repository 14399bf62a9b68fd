"""Augmentations that imitate other endoscopes. They leave the mask alone."""

import cv2
import numpy as np
from mmseg.registry import TRANSFORMS

from mmpolyp.datasets.augmentation import Augmentation, is_lit, log_uniform
from mmpolyp.datasets.decoded import frame_image
from mmpolyp.datasets.transforms import Results


@TRANSFORMS.register_module()
class ExchangeColours(Augmentation):
    """Gives the tissue another training image's colours, so that colour tells nothing about the polyp.

    The idea is from Wei et al., "Shallow Attention Network for Polyp Segmentation", MICCAI 2021. This maps
    three percentiles of each channel onto the other image's.
    """

    def change(self, results: Results) -> None:
        other = self.other_frame(results)
        own, wanted = (_tissue(image) for image in (results["img"], frame_image(other["image"], other)))
        if len(own) and len(wanted):
            before, after = (np.percentile(pixels, (5, 50, 95), axis=0).T for pixels in (own, wanted))
            curves = [
                np.interp(np.arange(256), [0, *np.clip(old, 1, 254), 255], [0, *new, 255])
                for old, new in zip(before, after, strict=True)
            ]
            results["img"] = cv2.LUT(results["img"], np.rint(np.dstack(curves)).astype(np.uint8))


def _tissue(image: np.ndarray) -> np.ndarray:
    sample = cv2.resize(image, (48, 48), interpolation=cv2.INTER_NEAREST)
    return sample[is_lit(sample)]


@TRANSFORMS.register_module()
class UnevenLight(Augmentation):
    """Multiplies by a gain that varies smoothly over the frame, between 1 / ``gain`` and ``gain``."""

    def __init__(self, prob: float, gain: float = 1.6) -> None:
        super().__init__(prob)
        self.gain = self.checked("gain", gain, 1, 3)

    def change(self, results: Results) -> None:
        knots = np.rint(64 * self.gain ** np.random.uniform(-1, 1, (3, 3))).astype(np.uint8)  # bytes are fastest
        gains = cv2.resize(knots, results["img"].shape[1::-1])
        results["img"] = cv2.multiply(results["img"], cv2.merge([gains] * 3), scale=1 / 64)


@TRANSFORMS.register_module()
class Highlights(Augmentation):
    """Scatters up to twelve white glints, as wet mucosa reflects the lamp."""

    def change(self, results: Results) -> None:
        image = results["img"]
        height, width = image.shape[:2]
        for _ in range(np.random.randint(1, 13)):
            row, column = np.random.randint(height), np.random.randint(width)
            radii = [round(log_uniform(0.002, 0.015) * min(height, width)) for _ in range(2)]
            if is_lit(image[row : row + 1, column : column + 1]).all():
                cv2.ellipse(image, (column, row), radii, np.random.uniform(0, 180), 0, 360, (255,) * 3, -1, cv2.LINE_AA)


@TRANSFORMS.register_module()
class Defocus(Augmentation):
    """A Gaussian blur whose deviation is up to ``most`` of the frame's shorter side."""

    def __init__(self, prob: float, most: float = 0.006) -> None:
        super().__init__(prob)
        self.most = self.checked("most", most, 0.001, 0.1)

    def change(self, results: Results) -> None:
        deviation = np.random.uniform(0.2, 1) * self.most * min(results["img"].shape[:2])
        results["img"] = cv2.GaussianBlur(results["img"], (0, 0), deviation)
