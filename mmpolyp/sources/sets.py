"""A set of images, and the frames of one of its splits."""

from dataclasses import dataclass, field
from pathlib import Path

from mmpolyp.errors import InputError
from mmpolyp.sources.classes import Classes
from mmpolyp.sources.pairs import Pair, raise_first
from mmpolyp.sources.splits import SPLITS, hold_out, is_in
from mmpolyp.sources.survey import Frame, survey


@dataclass
class ImageSet:
    """The pairs found in a folder, none of them read yet."""

    name: str
    folder: Path
    pairs: list[Pair]
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: Each name's part, if the set comes with a split.
    parts: dict[str, str] | None = None
    #: The parts that it doesn't come with, and that are taken from its training images.
    held_out: tuple[str, ...] = ("val", "test")
    #: Why it can be used only as a whole, if that is so.
    cannot_split: str | None = None
    classes: Classes | None = None
    #: A public set's file names are no secret, and only those are written into checkpoints.
    is_public: bool = False
    #: The one part that a test asks for, whatever its split.
    only: str | None = None

    def frames(self, split: str) -> list[Frame]:
        """The split's frames, checked. Asking for the training frames checks the whole set."""
        if split not in SPLITS:
            raise InputError(f"There is no split {split!r}. Choose one of {', '.join(SPLITS)}.")
        raise_first(self.problems)
        if not self.pairs:
            raise InputError(f"{self.folder} holds no images. Put them there, or correct --data-root.")
        if self.cannot_split and split != "all":
            raise InputError(self.cannot_split)
        parts = dict(self.parts or {pair.name: "train" for pair in self.pairs})
        needs_all = is_in("train", split) or split in self.held_out
        problems: list[str] = []
        frames = self.survey([pair for pair in self.pairs if needs_all or is_in(parts[pair.name], split)], problems)
        raise_first(problems)
        if needs_all and split != "all" and self.held_out:
            parts |= hold_out([frame for frame in frames if parts[frame.pair.name] == "train"], self.held_out)
        return [frame for frame in frames if is_in(parts[frame.pair.name], split)]

    def survey(self, pairs: list[Pair], problems: list[str]) -> list[Frame]:
        return survey(pairs, self.classes, self.name, problems)
