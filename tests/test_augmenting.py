"""The robust recipe: that its augmentations keep masks true, and that it trains any head."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import cli, history, same_weights
from hypothesis import given
from hypothesis import strategies as st
from mmseg.registry import DATASETS, TRANSFORMS

from mmpolyp.datasets import PolypDataset, decoded
from mmpolyp.datasets.draw import Draw
from mmpolyp.datasets.polyp import frames_of
from mmpolyp.engine.options import load_config
from mmpolyp.errors import InputError

LOAD = [{"type": "LoadPolypImage"}, {"type": "LoadPolypMask"}]
ROBUST = load_config("canet_pvt_kvasir_robust").train_dataloader.dataset.pipeline
MUCOSA, POLYP = (60, 80, 160), (60, 200, 160)


def scene(mucosa=MUCOSA, polyp=POLYP, label=1):
    """A green polyp on red mucosa, with a black strip at the left."""
    labels = cv2.ellipse(np.zeros((200, 240), np.uint8), (180, 60), (36, 24), 20, 0, 360, label, -1)
    image = np.where(labels[..., None], polyp, mucosa).astype(np.uint8)
    image[:, :20] = 0
    return image, labels


def folder_of(image, labels, **options):
    for part, pixels in (("images", image), ("masks", labels)):
        Path("set", part).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(f"set/{part}/a.png", pixels)
    return PolypDataset("set", **options)


def draws(step, image, labels, dataset=None, count=30, **options):
    for seed in range(count):
        np.random.seed(seed)
        flipped = {
            "img": image[::-1].copy()[::-1],
            "gt_seg_map": labels[::-1].copy()[::-1],
        }  # as RandomFlip leaves them
        results = {**flipped, "seg_fields": ["gt_seg_map"], "dataset": dataset}
        results = TRANSFORMS.build({"type": step, "prob": 1, **options})(results)
        yield results["img"], results["gt_seg_map"]


def is_green(image):
    return image[..., 1] > 0.875 * image[..., 2]  # halfway from mucosa to polyp, in any light


def test_a_zoomed_mask_follows_its_polyp():
    image, labels = scene()
    for changed, mask in draws("RandomReflectZoom", image, labels, degree=180):
        assert (is_green(changed) != mask).sum() < 0.04 * max(mask.sum(), labels.sum())
    for zoom in (0.9, 1.2):
        ((_, mask),) = draws("RandomReflectZoom", image, labels, count=1, degree=0, zoom=(zoom, zoom), shift=0)
        assert mask.sum() == pytest.approx(zoom**2 * labels.sum(), rel=0.03)


@pytest.mark.parametrize("label", [1, 255])
def test_a_polyp_free_crop_shows_nothing_marked_and_keeps_the_surround(label):
    for changed, mask in draws("PolypFreeCrop", *scene(label=label)):
        assert not mask.any() and not is_green(changed).any() and not changed[:, :20].any()
        assert changed[:, 20:].any(2).mean() > 0.85


def test_a_polyp_free_crop_covers_the_lumen_and_dark_polyps_and_leaves_padding_ignored():
    image, labels = scene()
    image[90:110, 200:220] = 5
    image[:30, 200:], labels[:30, 200:], labels[:, :20] = 5, 1, 255
    for changed, mask in draws("PolypFreeCrop", image, labels, least=0.6):
        assert (mask[:, :20] == 255).all() and not mask[:, 20:].any()
        assert changed[90:110, 200:220].mean() > 50 and changed[:30, 200:].mean() > 50


def test_a_frame_without_room_for_a_crop_keeps_its_polyp():
    image, labels = scene()
    assert all((a == image).all() and (b == labels).all() for a, b in draws("PolypFreeCrop", image, labels, least=0.9))


def test_a_pasted_polyp_is_marked_small_apart_and_in_the_light_of_its_place():
    bright = folder_of(
        *scene(np.multiply(MUCOSA, 1.25), np.multiply(POLYP, 1.25), 2), classes={"none": 0, "a": 1, "b": 2}
    )
    image, labels = scene()
    sides = []
    for changed, mask in draws("PastePolyp", image, labels, bright):
        assert np.array_equal(mask == 1, labels) and (changed[labels == 1] == POLYP).all()
        if (new := mask == 2).any():
            assert (is_green(changed) != (mask > 0)).sum() < 0.2 * new.sum()
            assert np.median(changed[new], 0) == pytest.approx(POLYP, rel=0.1) and not new[:, :20].any()
            sides.append(np.sqrt(np.prod(cv2.boundingRect(new.view(np.uint8))[2:]) / labels.size))
    assert len(sides) > 25 and 0.06 < min(sides) < 0.1 and 0.18 < max(sides) < 0.26


def test_a_polyp_from_the_dark_edge_of_a_frame_is_pasted_without_glare_or_seam():
    donor, outline = (part[:, :200] for part in scene((20, 25, 40), (90, 110, 190)))
    image, labels = scene()
    image[:], labels[:] = MUCOSA, 0
    for changed, mask in draws("PastePolyp", image, labels, folder_of(donor, outline), size=(0.25, 0.25)):
        assert mask.any() and changed.max() < 245
        row, column = np.argwhere(mask)[mask.sum() // 2]
        brighter = changed[row, column:, 1].astype(int) - MUCOSA[1]
        assert -np.diff(brighter).min() < 0.3 * brighter.max()


def test_exchanged_colours_are_the_other_images():
    other = (150, 90, 70)
    for changed, _ in draws("ExchangeColours", *scene(), folder_of(*scene(other, other)), count=1):
        assert tuple(changed[150, 100]) == other


def test_uneven_light_keeps_hue_and_bounds():
    image, labels = scene(polyp=MUCOSA)
    for changed, _ in draws("UnevenLight", image, labels, gain=1.5):
        gains = changed[:, 20:] / MUCOSA
        assert 0.65 < gains.min() < gains.max() - 0.1 < 1.42 and np.ptp(gains, axis=2).max() < 0.02


@pytest.mark.parametrize("step", ["UnevenLight", "Highlights", "Defocus"])
def test_appearance_changes_the_image_alone(step):
    image, labels = scene()
    results = list(draws(step, image, labels))
    assert all((mask == labels).all() and not changed[:, :14].any() for changed, mask in results)
    assert sum((changed != image).any() for changed, _ in results) > 20


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Polyps of one pixel, of one line, all over and in the dark, and none."""
    folder = tmp_path_factory.mktemp("awkward")
    places = [np.s_[0, 0], np.s_[20], np.s_[1:], np.s_[5:20, 5:20], np.s_[:0]]
    for part in ("images", "masks"):
        (folder / part).mkdir()
    for number, place in enumerate(places):
        image, mask = np.full((40, 300, 3), 0 if number == 3 else 100 + number, np.uint8), np.zeros((40, 300), np.uint8)
        mask[place] = 255
        cv2.imwrite(str(folder / f"images/{number}.png"), image)
        cv2.imwrite(str(folder / f"masks/{number}.png"), mask)
    return PolypDataset(folder)


@given(st.integers(1, 150), st.integers(1, 150), st.sampled_from([0, 15, 255]), st.sampled_from([0, 0.01, 1]))
def test_any_frame_comes_out_whole(awkward, height, width, brightness, share):
    random = np.random.default_rng(0)
    image = random.integers(brightness + 1, size=(height, width, 3), dtype=np.uint8)
    labels = (random.random((height, width)) < share).astype(np.uint8)
    for step in (step for step in ROBUST if "prob" in step and "direction" not in step):
        options = {key: value for key, value in step.items() if key not in ("type", "prob")}
        for changed, mask in draws(step["type"], image, labels, awkward, 8, **options):
            assert (changed.shape, changed.dtype, mask.shape, mask.dtype) == (image.shape, "u1", labels.shape, "u1")
            assert mask.max() <= 1


def test_only_training_images_are_drawn_on(frames, monkeypatch):
    dataset, read, reads = PolypDataset(frames, "train", pipeline=ROBUST), decoded.read_image, set()
    monkeypatch.setattr(decoded, "read_image", lambda path: reads.add(str(path)) or read(path))
    for seed in range(200):
        dataset[Draw(0, seed)]
    assert reads == {frame["image"] for frame in frames_of(dataset)}


def test_steps_out_of_place_are_refused(frames):
    mixing = {
        "type": "MultiImageMixDataset",
        "dataset": {"type": "PolypDataset", "data_root": frames, "pipeline": LOAD},
    }
    with pytest.raises(InputError, match="own pipeline"):
        DATASETS.build({**mixing, "pipeline": [{"type": "PastePolyp", "prob": 1}]})[0]
    with pytest.raises(InputError, match="8-bit colour"):
        next(draws("UnevenLight", scene()[0].astype(np.float32), scene()[1]))
    with pytest.raises(InputError, match="LoadPolypMask"):
        PolypDataset(frames, pipeline=[LOAD[0], {"type": "PolypFreeCrop", "prob": 1}])[0]


@pytest.mark.parametrize(
    ("step", "options"),
    [
        ("Highlights", {"prob": 30}),
        ("PastePolyp", {"size": (16, 64)}),
        ("PolypFreeCrop", {"least": 64}),
        ("RandomReflectZoom", {"degree": 0, "zoom": (0, 2)}),
        ("RandomReflectZoom", {"degree": 0, "zoom": 2}),
        ("UnevenLight", {"gain": 0.5}),
        ("Defocus", {"most": 3}),
    ],
)
def test_options_in_the_wrong_unit_are_refused(step, options):
    with pytest.raises(InputError, match=f"{step}'s {list(options)[-1]}"):
        TRANSFORMS.build({"type": step, "prob": 1, **options})


@pytest.mark.parametrize("head", ["DMHFRHead", "PolypPVTHead", "CascadeHead", "EMCADHead", "PraNetHead", "FCNHead"])
def test_the_recipe_trains_any_head_and_repeats_itself(frames, head):
    options = "channels=8, num_classes=2, out_channels=1, loss_decode=dict(type='WeightedIoULoss')" * (
        head == "FCNHead"
    )
    Path("own.py").write_text(f"""
_base_ = __import__("mmpolyp").find_config("canet_pvt_custom_robust")
model = dict(
    backbone=dict(_delete_=True, type="TimmEncoder", model_name="test_resnet", pretrained=False),
    decode_head=dict(_delete_=True, type={head!r}, {options or "depth=1" * (head == "DMHFRHead")}),
)
""")
    common = ("own.py", "--data-root", frames, "--size", 64, "--epochs", 1, "--batch-size", 4)
    cli("train", *common, "--work-dir", "run")
    assert np.isfinite(history("run")[0]["loss"])
    if head == "FCNHead":  # whether or not the other images come from memory
        cli("train", *common, "--work-dir", "again", "--cfg-options", "default_hooks.memory.gigabytes=0")
        assert same_weights("run/last.pth", "again/last.pth")
        cli("test", "own.py", "run/best.pth", "--data-root", frames)


def test_a_validation_part_is_scored_beside_whole_sets(frames, other_frames):
    shutil.copytree(frames, "root/CVC-ColonDB")
    sets = DATASETS.build(
        {"type": "PolypTestSets", "data_root": "root", "sets": ["cvc-colondb:val", str(other_frames)]}
    )
    chosen = DATASETS.build({"type": "CVCColonDBDataset", "data_root": "root", "split": "val"})
    found = [(frame["set"], frame["name"]) for frame in frames_of(sets)]
    assert found[:-5] == [("CVC-ColonDB val", frame["name"]) for frame in frames_of(chosen)] and len(found) == 7


def test_a_validation_part_stays_one_when_two_sets_share_a_name(frames):
    for folder in ("CVC-ColonDB", "TestDataset/CVC-ColonDB"):
        shutil.copytree(frames, f"root/{folder}")
    sets = DATASETS.build({"type": "PolypTestSets", "data_root": "root", "sets": ["cvc-colondb:val", "pranet:val"]})
    assert [frame["set"] for frame in frames_of(sets)] == ["root/CVC-ColonDB val"] * 2
