"""Arguments that several commands take."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any


def whole_number(lowest: int, highest: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {lowest} to {highest}")
        return int(text)

    return parse


class _ConfigOptions(argparse.Action):
    """The toolbox's ``DictAction``, imported only when the option is given, since it brings torch."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, values: Any, option: Any = None) -> None:
        from mmengine import DictAction

        if malformed := [value for value in values if "=" not in value]:
            parser.error(f"--cfg-options takes KEY=VALUE, not {malformed[0]!r}")
        try:
            DictAction(self.option_strings, self.dest)(parser, namespace, values)
        except (AssertionError, RecursionError):
            parser.error("--cfg-options takes numbers, words and [lists]. For a dict, set each of its keys: A.B=VALUE")


def add_config(parser: argparse.ArgumentParser, nargs: Any = None) -> None:
    parser.add_argument("name", nargs=nargs, metavar="CONFIG", help="a config file, or a name from `mmpolyp list`")
    parser.add_argument(
        "--cfg-options",
        nargs="+",
        action=_ConfigOptions,
        metavar="KEY=VALUE",
        help="change any config setting",
    )


def add_places(parser: argparse.ArgumentParser, work_dir: str, size: str) -> None:
    parser.add_argument(
        "--data-root",
        type=Path,
        metavar="DIR",
        help="the folder that holds the datasets (default: data); for a custom config, the dataset itself",
    )
    parser.add_argument("--work-dir", type=Path, metavar="DIR", help=work_dir)
    parser.add_argument("--size", type=whole_number(1), metavar="N", help=size)


def add_job(parser: argparse.ArgumentParser, work_dir: str, size: str) -> None:
    add_config(parser)
    add_places(parser, work_dir, size)
    parser.add_argument(
        "--launcher",
        choices=["none", "pytorch", "slurm", "mpi"],
        help="as in the toolbox; torchrun is detected",
    )
    # torch.distributed.launch passes this, and sets LOCAL_RANK as well.
    parser.add_argument("--local-rank", "--local_rank", type=int, help=argparse.SUPPRESS)


def add_training(parser: argparse.ArgumentParser, seed: str) -> None:
    parser.add_argument("--epochs", type=whole_number(1), metavar="N", help="at most; schedules stretch to fit")
    parser.add_argument("--batch-size", type=whole_number(1), metavar="N", help="the total over all processes")
    parser.add_argument("--seed", type=whole_number(0), metavar="N", help=seed)
    parser.add_argument(
        "--pretrained",
        metavar="FILE|none",
        help="the backbone's weights, or none for random (default: from the hub)",
    )
    parser.add_argument("--amp", action="store_true", help="train in mixed precision")
    parser.add_argument("--compile", dest="compiled", action="store_true", help="compile the repeated blocks")
    parser.add_argument("--cuda-graphs", action="store_true", help="record each step's kernels once, and replay them")


def add_testing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--protocol", metavar="NAME", help="standard, pranet or canet (default: the config's)")
    parser.add_argument(
        "--sets", nargs="+", metavar="NAME|DIR", help="test on these in place of the config's, such as pranet or etis"
    )
    parser.add_argument("--tta", action="store_true", help="average over flips and scales")
