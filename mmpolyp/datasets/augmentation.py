"""What the augmentations share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform

from mmpolyp.datasets.transforms import Results
from mmpolyp.errors import InputError

_DARK = 20


class Augmentation(BaseTransform):
    """Changes a share ``prob`` of the samples."""

    takes_any_image = False

    def __init__(self, prob: float) -> None:
        self.prob = self.checked("prob", prob, 0, 1)

    def checked(self, option: str, value: float, low: float, high: float) -> float:
        if not (isinstance(value, int | float) and low <= value <= high):
            raise InputError(f"{type(self).__name__}'s {option} is {value}. Give a number from {low} to {high}.")
        return value

    def checked_range(self, option: str, ends: Sequence[float], low: float, high: float) -> Sequence[float]:
        if np.shape(ends) != (2,) or not low <= ends[0] <= ends[1] <= high:
            raise InputError(
                f"{type(self).__name__}'s {option} is {ends}. Give two rising numbers from {low} to {high}."
            )
        return ends

    def transform(self, results: Results) -> Results:
        if not self.takes_any_image and (results["img"].dtype, results["img"].shape[2:]) != (np.uint8, (3,)):
            raise InputError(f"{type(self).__name__} takes 8-bit colour images. Put it before the step that ends that.")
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
