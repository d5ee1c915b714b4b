"""The `model` section of a `fairseq-hydra-train` configuration, read as the flags of `fairseq-train`."""

from argparse import SUPPRESS, ArgumentError, ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from fairseq.dataclass.utils import omegaconf_no_object_check
from fairseq.models import ARCH_MODEL_REGISTRY
from omegaconf import DictConfig, OmegaConf

from data_prep.common.errors import InputError
from fairseq_control.models.controlled import ControlledModel


def as_flags(cfg: Any) -> Any:
    """Turn a controlled model's section into a Namespace. Any other configuration is returned as it is.

    The Namespace also replaces the section in the whole configuration, which the trainer saves. So both
    commands write the same kind of checkpoint.
    """
    model_class = ARCH_MODEL_REGISTRY.get(cfg.get("_name")) if isinstance(cfg, DictConfig) else None
    if not (model_class and issubclass(model_class, ControlledModel)):
        return cfg
    parser = ArgumentParser(
        add_help=False, argument_default=SUPPRESS, allow_abbrev=False, exit_on_error=False
    )
    model_class.add_args(parser)
    section: Any = OmegaConf.to_container(cfg, resolve=True, enum_to_str=True)
    arch = section.pop("_name")
    values: dict[str, Any] = {}
    for key, value in _leaves(section):
        for name, parsed in _parse(parser, key, value).items():
            if values.setdefault(name, parsed) != parsed:
                raise InputError(f"model.{key}: {name} is given twice, as {values[name]} and {parsed}")
    args = Namespace(_name=arch, arch=arch, **values)
    if (whole := cfg._get_parent()) is not None:
        with omegaconf_no_object_check():
            whole.model = args
    return args


def _leaves(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The dotted key and the value of each setting. A null leaves the architecture's default."""
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", ",".join(map(str, value)) if isinstance(value, list) else value


def _parse(parser: ArgumentParser, key: str, value: Any) -> dict[str, Any]:
    """What the flag for one setting sets. `encoder_layers` and `encoder.layers` are `--encoder-layers`."""
    flag, is_switch = "--" + key.replace("_", "-").replace(".", "-"), isinstance(value, bool)
    try:
        args, unknown = parser.parse_known_args([flag if is_switch else f"{flag}={value}"])
    except ArgumentError as error:
        raise InputError(f"model.{key} cannot be {value!r}: {error.message}") from error
    if unknown:
        raise InputError(f"model.{key} is unknown: this architecture has no flag {flag}")
    return dict.fromkeys(vars(args), value) if is_switch else vars(args)
