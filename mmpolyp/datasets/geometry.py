"""Augmentations that move image and mask together."""

import cv2
import numpy as np
from mmseg.registry import TRANSFORMS

from mmpolyp.datasets.augmentation import Augmentation, log_uniform
from mmpolyp.datasets.transforms import Results


@TRANSFORMS.register_module()
class RandomReflectRotate(Augmentation):
    """Rotates image and mask by up to ``degree`` either way, and fills the corners by reflection."""

    takes_any_image = True

    def __init__(self, prob: float, degree: float) -> None:
        super().__init__(prob)
        self.degree = degree

    def change(self, results: Results) -> None:
        height, width = results["img"].shape[:2]
        matrix = self.matrix(height, width)
        for key in ("img", *results.get("seg_fields", ())):
            results[key] = cv2.warpAffine(
                results[key],
                matrix,
                (width, height),
                flags=cv2.INTER_LINEAR if key == "img" else cv2.INTER_NEAREST,
                borderMode=cv2.BORDER_REFLECT_101,
            )

    def matrix(self, height: int, width: int, zoom: float = 1) -> np.ndarray:
        angle = np.random.uniform(-self.degree, self.degree)
        return cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), angle, zoom)


@TRANSFORMS.register_module()
class RandomReflectZoom(RandomReflectRotate):
    """Also enlarges by a factor within ``zoom``, and moves by up to ``shift`` of each side."""

    def __init__(self, prob: float, degree: float, zoom: tuple[float, float] = (0.5, 1.4), shift: float = 0.15) -> None:
        super().__init__(prob, degree)
        self.zoom, self.shift = self.checked_range("zoom", zoom, 0.1, 10), self.checked("shift", shift, 0, 1)

    def matrix(self, height: int, width: int, zoom: float = 1) -> np.ndarray:
        matrix = super().matrix(height, width, zoom * log_uniform(*self.zoom))
        matrix[:, 2] += np.random.uniform(-self.shift, self.shift, 2) * (width, height)
        return matrix
