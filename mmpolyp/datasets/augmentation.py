"""What the augmentations share."""

from abc import abstractmethod
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform

from mmpolyp.datasets.transforms import Results
from mmpolyp.errors import InputError

_DARK = 20


class Augmentation(BaseTransform):
    """Changes a share ``prob`` of the samples."""

    def __init__(self, prob: float) -> None:
        if not 0 <= prob <= 1:
            raise InputError(f"{type(self).__name__}'s prob is {prob}. Give a number from 0 to 1.")
        self.prob = prob

    def transform(self, results: Results) -> Results:
        if np.random.rand() < self.prob:
            for key in ("img", *results.get("seg_fields", ())):
                results[key] = np.ascontiguousarray(results[key])  # a flip leaves a view, which OpenCV refuses
            self.change(results)
        return results

    @abstractmethod
    def change(self, results: Results) -> None:
        """In place."""

    def other_frame(self, results: Results) -> dict[str, Any]:
        """A random frame of the sample's own split, so that no held-out image gets into training."""
        if "dataset" not in results:
            raise InputError(f"{type(self).__name__} draws on other images. Put it in a polyp dataset's own pipeline.")
        return results["dataset"].get_data_info(np.random.randint(len(results["dataset"])))["frame"]

    def labels(self, results: Results) -> np.ndarray:
        if "gt_seg_map" not in results:
            raise InputError(f"{type(self).__name__} needs the mask. Put LoadPolypMask before it.")
        return results["gt_seg_map"]


def is_lit(image: np.ndarray) -> np.ndarray:
    """False on the black surround of the endoscope's picture, and deep in the lumen."""
    return cv2.inRange(image, np.zeros(3), np.full(3, _DARK, float)) == 0


def log_uniform(low: float, high: float) -> float:
    return float(np.exp(np.random.uniform(np.log(low), np.log(high))))
