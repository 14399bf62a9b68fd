"""A pipeline's first steps, which the toolbox's own get wrong on polyp files."""

from pathlib import Path
from typing import Any

from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from mmpolyp.datasets.decoded import frame_image, frame_labels
from mmpolyp.sources.masks import read_mask, to_labels

Results = dict[str, Any]


@TRANSFORMS.register_module()
class LoadPolypImage(BaseTransform):
    """Reads ``img_path`` as BGR.

    It takes no arguments, because ``inference_model`` swaps its type for ``LoadImageFromNDArray``.
    """

    def transform(self, results: Results) -> Results:
        image = frame_image(results["img_path"], results.get("frame"))
        results.update(img=image, img_shape=image.shape[:2], ori_shape=image.shape[:2])
        return results


@TRANSFORMS.register_module()
class LoadPolypMask(BaseTransform):
    """Reads ``seg_map_path`` as labels. ``LoadAnnotations`` would take a 255 polyp for ignored pixels.

    An image without a mask, as in ``inference_model``, passes through.
    """

    def transform(self, results: Results) -> Results:
        if "frame" in results:
            results["gt_seg_map"] = frame_labels(results["frame"])
        elif results.get("seg_map_path"):  # from one of the toolbox's datasets
            results["gt_seg_map"] = to_labels(read_mask(Path(results["seg_map_path"])))
        else:
            return results
        results["seg_fields"].append("gt_seg_map")
        return results
