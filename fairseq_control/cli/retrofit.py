"""Give dials to a model that is trained already.

With no request, the result translates as that model does.
"""

import argparse
from pathlib import Path

from fairseq_control.cli.arguments import add_device_argument, positive_int, whole_number
from fairseq_control.retrofit.settings import RetrofitSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "pretrained",
        metavar="PRETRAINED",
        help="a fairseq Transformer's checkpoint, or a Hugging Face model's name or folder",
    )
    add("--data", required=True, type=Path, metavar="DATA", help="made by prepare --pretrained PRETRAINED")
    add("--out", required=True, type=Path, metavar="MODEL", help="a new folder")
    add("--attrs", metavar="NAME,…", help="attributes to learn (default: all in the data)")
    add("--updates", type=positive_int, metavar="N", help="default: %(default)s")
    add("--batch-tokens", type=positive_int, metavar="N", help="in an update (default: %(default)s)")
    add(
        "--rank",
        type=positive_int,
        metavar="N",
        help="of the updates (default: 4 to 16, by the model's size)",
    )
    add("--lr", type=float, help="default: %(default)s")
    add(
        "--finetune-layers",
        type=int,
        metavar="N",
        help="also train the last N decoder layers; neutral then changes",
    )
    add("--seed", type=whole_number, metavar="N", help="default: %(default)s")
    add_device_argument(parser)

    add = parser.add_argument_group("Hugging Face models").add_argument
    add(
        "--source-tag",
        metavar="TEXT",
        help="T5's prefix, Marian's >>code<<, or the source language's tag",
    )
    add(
        "--contrasts",
        type=whole_number,
        metavar="N",
        help="teach length on shorter and longer translations of N sources (default: %(default)s)",
    )
    add("--shortenings", type=Path, metavar="FILE", help="teach length on sentences with [optional words]")
    add(
        "--default",
        metavar="NAME=LEVEL",
        help="the level of an attribute of your own when none is asked for; neutral then changes",
    )
    add("--target-tag", metavar="CODE", help="the target language of NLLB, M2M-100 or mBART")
    parser.set_defaults(**{x: getattr(RetrofitSettings, x, None) for x in RetrofitSettings.__annotations__})


def run(args: argparse.Namespace) -> None:
    from fairseq_control.retrofit.retrofit import retrofit

    retrofit(RetrofitSettings(**{name: getattr(args, name) for name in RetrofitSettings.__annotations__}))
