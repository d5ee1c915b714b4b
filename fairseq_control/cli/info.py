"""Show a model's languages, and what its dials accept."""

import argparse
import json

from fairseq_control.cli.arguments import add_model_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("--json", action="store_true", help="for programs")


def run(args: argparse.Namespace) -> None:
    from fairseq_control.controls.request import RequestParser
    from fairseq_control.store.model_folder import StoredModel

    stored = StoredModel.open(
        args.model, source_lang=args.source_lang, target_lang=args.target_lang, revision=args.revision
    )
    config, dials = stored.config, stored.dials
    attributes = RequestParser(dials).describe()
    facts = {"source_lang": config.source_lang, "target_lang": config.target_lang, "kind": config.kind}
    facts |= {"base": config.base.name} if config.base else {}
    if args.json:
        print(json.dumps({**facts, "method": dials.method, "attributes": attributes}, ensure_ascii=False))
        return
    method = f"control method {dials.method}" if attributes else "no dials"
    print(f"{config.source_lang} to {config.target_lang}: {config.kind}, {method}")
    if config.base:
        relation = "retrofitted to" if stored.has_weights else "used as it is:"
        print(f"  {relation} {config.base.name}", *filter(None, [config.base.revision]))
    for attribute, (name, found) in zip(dials.attributes, attributes.items(), strict=True):
        levels = ", ".join(
            f"{level} ({count:,} sentences)" for level, count in found.pop("levels", {}).items()
        )
        default = f"default {found.pop('default')}" if "default" in found else ""
        shares = (
            "{:.0%} to {:.0%} of the free length".format(*found.pop("shares")) if "shares" in found else ""
        )
        ranges = [
            f"{key} "
            + " to ".join(attribute.shown(x) for x in (value if isinstance(value, tuple) else [value]))
            for key, value in found.items()
        ]
        print(f"  {name}: " + "; ".join(filter(None, [levels, default, shares, *ranges])))
