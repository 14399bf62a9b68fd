"""Where the public datasets come from, and finding sets by name or by their layout."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mmpolyp.errors import InputError, some
from mmpolyp.sources import public
from mmpolyp.sources.folder import find_folder, has_own_split, other_folders, paired_folders
from mmpolyp.sources.pairs import Pair, folder_key, picture_files, subfolder, subfolders
from mmpolyp.sources.sets import ImageSet


@dataclass(frozen=True)
class Source:
    """A public dataset. The first of its ``folders`` is the name that we suggest."""

    title: str
    folders: tuple[str, ...]
    read: Callable[[Path], list[ImageSet]]
    page: str
    credit: str
    terms: str = "Read its terms on that page before you use it."
    has_layout: Callable[[Path], bool] = lambda folder: False
    #: The sets within it that are used only when they are asked for.
    extras: tuple[str, ...] = ()
    archive: str | None = None
    sha256: str | None = None

    def is_named(self, folder: Path) -> bool:
        return folder_key(folder.resolve().name) in map(folder_key, self.folders)


class AbsentError(InputError):
    """A dataset is not in the data root at all."""


_RESEARCH = "It is for research and education only, and work that uses it must cite that paper."
_CVC = "https://pages.cvc.uab.es/CVC-Colon/index.php/databases/"
_PRANET = "https://github.com/DengPingFan/PraNet"
SOURCES = {
    "kvasir-seg": Source(
        "Kvasir-SEG",
        ("Kvasir-SEG",),
        public.read_kvasir_seg,
        "https://datasets.simula.no/kvasir-seg/",
        "Jha et al., MMM 2020",
        _RESEARCH,
        archive="https://datasets.simula.no/downloads/kvasir-seg.zip",
        sha256="03b30e21d584e04facf49397a2576738fd626815771afbbf788f74a7153478f7",
    ),
    "cvc-clinicdb": Source(
        "CVC-ClinicDB", ("CVC-ClinicDB", "CVC-612"), public.read_clinicdb, _CVC, "Bernal et al., CMIG 2015", _RESEARCH
    ),
    "cvc-colondb": Source(
        "CVC-ColonDB", ("CVC-ColonDB",), public.read_colondb, _CVC, "Bernal et al., 2012", has_layout=public.is_colondb
    ),
    "cvc-300": Source("CVC-300", ("CVC-300", "CVC-ColonDB"), public.read_cvc_300, _PRANET, "Bernal et al., 2012"),
    "etis": Source(
        "ETIS-Larib",
        ("ETIS-Larib", "ETIS", "ETIS-LaribPolypDB"),
        public.read_etis,
        "https://polyp.grand-challenge.org/ETISLarib/",
        "Silva et al., IJCARS 2014",
        has_layout=public.is_etis,
    ),
    "polypgen": Source(
        "PolypGen",
        ("PolypGen", "PolypGen2021_MultiCenterData_v3"),
        public.read_polypgen,
        "https://www.synapse.org/Synapse:syn26376615",
        "Ali et al., Scientific Data 2023",
        has_layout=public.is_polypgen,
        extras=("PolypGen-sequences", "PolypGen-negatives"),
    ),
    "bkai-igh": Source(
        "BKAI-IGH NeoPolyp",
        ("bkai-igh-neopolyp", "BKAI-IGH"),
        public.read_bkai,
        "https://www.kaggle.com/c/bkai-igh-neopolyp",
        "Lan et al., ISVC 2021",
        has_layout=public.is_bkai,
    ),
    "pranet": Source(
        "PraNet's five-set packaging",
        ("TrainDataset", "TestDataset"),
        public.read_pranet,
        _PRANET,
        "Fan et al., MICCAI 2020",
        "The terms of each dataset in it apply.",
        has_layout=public.is_pranet,
    ),
}


def source_of(key: str) -> Source:
    if key.lower() not in SOURCES:
        raise InputError(f"There is no dataset {key!r}. Choose one of {', '.join(SOURCES)}.")
    return SOURCES[key.lower()]


def locate(source: Source, data_root: Path) -> Path | None:
    """The dataset's folder: in the data root under a usual name, or the data root itself."""
    if source.has_layout(data_root):
        return data_root
    inner = next((folder for name in source.folders if (folder := subfolder(data_root, name))), None)
    if inner:
        return locate(source, inner)  # archives are often unpacked into a folder of their own name
    return data_root if data_root.is_dir() and source.is_named(data_root) else None


def find_public(name: str, data_root: Path) -> list[ImageSet]:
    """The sets of ``KEY``, or with ``KEY:SET`` one of them, such as ``polypgen:C3``."""
    key, _, subset = name.partition(":")
    source = source_of(key)
    if not (folder := locate(source, data_root)):
        raise AbsentError(
            f"The folder {data_root / source.folders[0]} does not exist. Point --data-root at the folder that holds "
            f"it, or run `mmpolyp data get {key}`."
        )
    sets = source.read(folder)
    if not subset:
        return [found for found in sets if found.name not in source.extras]
    wanted = (folder_key(subset), folder_key(source.title + subset))
    if chosen := [found for found in sets if folder_key(found.name) in wanted]:
        return chosen
    raise AbsentError(f"{folder} has no set {subset}. It has {some((found.name for found in sets), 9)}.")


def recognise(folder: Path) -> list[ImageSet]:
    """The sets of the one dataset that the folder is, public or not. None if it is no dataset."""
    if has_own_split(folder):
        return [find_folder(folder)]
    for key, source in SOURCES.items():
        # PraNet's two folders lie in a data root among others, and are each recognised by name.
        if source.is_named(folder) or (key != "pranet" and source.has_layout(folder)):
            sets = source.read(locate(source, folder) or folder)
            for found in sets:
                if found.cannot_split:
                    found.notes.append(f"{found.folder} is not the whole of {found.name}, so it has no official split.")
                    found.cannot_split, found.is_public = None, False
            return sets
    return [find_folder(folder)] if paired_folders(folder) else []


def discover(folder: Path, problems: list[str], loose: tuple[str, ...] | None = None, depth: int = 6) -> list[ImageSet]:
    """Every set in or below the folder. One that cannot be listed adds to ``problems``.

    With ``loose``, a folder of pictures that is no dataset counts too, as does a subfolder with one of
    those names. Each such picture stands for both image and mask.
    """
    if not folder.is_dir():
        raise InputError(f"The folder {folder} does not exist. Check the path.")
    pictures = picture_files(subfolder(folder, *loose or ()) or folder)
    # Saved maps lie in folders named after their datasets. Pictures that form no pair are therefore no dataset.
    try:
        if (sets := recognise(folder)) and (not pictures or any(found.pairs for found in sets)):
            others = other_folders(folder) if not sets[0].is_public and sets[0].folder == folder else []
            return sets + [found for inner in others for found in discover(inner, problems, loose, 0)]
    except InputError as error:
        if not pictures or paired_folders(folder):
            problems.append(str(error))
            return []
    below = [inner for inner in subfolders(folder) if depth and not (pictures and inner == pictures[0].parent)]
    sets = [found for inner in below for found in discover(inner, problems, loose, depth - 1)]
    if pictures and loose:
        is_inner = folder_key(folder.resolve().name) in map(folder_key, loose)
        name = (folder.resolve().parent if is_inner else folder.resolve()).name
        sets.insert(0, ImageSet(name, folder, [Pair(path.stem, path, path) for path in pictures]))
    return sets


def labelled(sets: list[ImageSet]) -> dict[str, ImageSet]:
    """Each set once, by its name, or by its folder where two have one name."""
    distinct = {(found.name, found.folder.resolve()): found for found in sets}.values()
    names = Counter(found.name for found in distinct)
    return {
        found.name if names[found.name] == 1 else " ".join(filter(None, (str(found.folder), found.only))): found
        for found in distinct
    }
