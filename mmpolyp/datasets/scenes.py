"""Augmentations that make the scenes which public training sets lack: small polyps, and none."""

from collections.abc import Sequence

import cv2
import numpy as np
from mmseg.registry import TRANSFORMS

from mmpolyp.datasets.augmentation import Augmentation, is_lit, log_uniform
from mmpolyp.datasets.decoded import frame_image, frame_labels
from mmpolyp.datasets.transforms import Results
from mmpolyp.sources.masks import IGNORE
from mmpolyp.sources.resize import resize_labels

_TRIES = 10
_CLEARANCE = 0.02  # of the frame's side, since outlines are drawn loosely
_MARGIN = 0.35  # of a pasted polyp's size


@TRANSFORMS.register_module()
class PolypFreeCrop(Augmentation):
    """Fills the endoscope's picture with a square of it that holds no polyp.

    The square is at least ``least`` of the frame's shorter side. A frame without room for one stays as it is.
    """

    def __init__(self, prob: float, least: float = 0.35) -> None:
        super().__init__(prob)
        self.least = self.checked("least", least, 0.01, 1)

    def change(self, results: Results) -> None:
        image, labels = results["img"], self.labels(results)
        lit, side = is_lit(image), min(labels.shape)
        to_polyp = cv2.distanceTransform(np.pad(labels == 0, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
        reach = to_polyp - 1 - _CLEARANCE * side
        centres = np.flatnonzero(lit & (reach >= self.least * side / 2))
        for centre in np.random.choice(centres, _TRIES) if len(centres) else ():
            row, column = divmod(centre, labels.shape[1])
            half = int(reach[row, column])
            square = np.s_[row - half : row + half + 1, column - half : column + half + 1]
            if lit[square].mean() > 0.9:
                # The surround stays, or its absence would give these frames away.
                filled = _without_holes(lit) | _is_polyp(labels)
                cv2.copyTo(cv2.resize(image[square], labels.shape[::-1]), filled.view(np.uint8), image)
                labels[filled] = 0
                return


@TRANSFORMS.register_module()
class PastePolyp(Augmentation):
    """Pastes another training image's polyp, made small, onto free mucosa, and gives it the light of that place.

    The polyp brings a margin that fades out, so its outline is a real one and not a seam. ``size`` bounds the
    side of its box, as a share of the frame's.
    """

    def __init__(self, prob: float, size: tuple[float, float] = (0.07, 0.25)) -> None:
        super().__init__(prob)
        self.size = self.checked_range("size", size, 0.01, 0.5)

    def change(self, results: Results) -> None:
        image, labels, other = results["img"], self.labels(results), self.other_frame(results)
        if not other["has_polyp"]:
            return
        side = log_uniform(*self.size) * labels.size**0.5
        patch, patch_labels, opacity = _cut_out(frame_image(other["image"], other), frame_labels(other), side)
        room = np.subtract(labels.shape, patch_labels.shape) + 1
        margin = opacity * (patch_labels == 0)
        for _ in range(_TRIES if room.min() > 0 and margin.any() else 0):
            row, column = np.random.randint(room)
            place = np.s_[row : row + patch.shape[0], column : column + patch.shape[1]]
            if not labels[place].any() and is_lit(image[place]).mean() > 0.95:
                here, there = (np.average(pixels.reshape(-1, 3), 0, margin.ravel()) for pixels in (image[place], patch))
                relit = np.dstack([_relit(patch[..., n], there[n], here[n]) for n in range(3)])
                image[place] = np.rint(image[place] + opacity[..., None] * (relit - image[place]))
                labels[place] = patch_labels * (opacity > 0.5)
                return


def _cut_out(image: np.ndarray, labels: np.ndarray, side: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The largest polyp with its margin, scaled to that side: pixels, labels and opacity."""
    left, top, width, height = cv2.boundingRect(max(_outlines(_is_polyp(labels)), key=cv2.contourArea))
    own = (width * height) ** 0.5
    margin = round(_MARGIN * own)
    box = np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]
    rows, columns = (max(1, round(length * side / own)) for length in labels[box].shape)
    patch = cv2.resize(image[box], (columns, rows), interpolation=cv2.INTER_AREA)
    labels = resize_labels(labels[box], (rows, columns))
    to_polyp, to_edge = (
        np.minimum(cv2.distanceTransform(area.view(np.uint8), cv2.DIST_L2, 3), side) / (_MARGIN * side)
        for area in (~_is_polyp(labels), np.pad(_without_holes(is_lit(patch)), 1))
    )
    return patch, labels, np.clip(np.minimum(1.5 * (1 - to_polyp), 3 * to_edge[1:-1, 1:-1]), 0, 1)


def _relit(channel: np.ndarray, old: float, new: float) -> np.ndarray:
    """Takes one level to another. A plain gain would burn out a polyp that lay against the dark lumen."""
    return np.interp(channel, (0, old, 256), (0, new, 255 * min(1, (new + 1) / (old + 1))))


def _outlines(area: np.ndarray) -> Sequence[np.ndarray]:
    return cv2.findContours(area.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def _without_holes(area: np.ndarray) -> np.ndarray:
    return cv2.drawContours(np.zeros(area.shape, np.uint8), _outlines(area), -1, (1,), cv2.FILLED).view(bool)


def _is_polyp(labels: np.ndarray) -> np.ndarray:
    return (labels != 0) & (labels != IGNORE)
