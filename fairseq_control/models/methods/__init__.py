"""Control methods: the ways in which attribute values become model input.

To add one, put a file in this folder with a subclass of `ControlMethod` that sets `name`.
"""

import pkgutil
from argparse import Namespace
from importlib import import_module

from data_prep.common.errors import InputError
from fairseq_control.controls.dials import Dials
from fairseq_control.models.methods.base import ControlMethod


def method_classes() -> dict[str, type[ControlMethod]]:
    """Every method that a file in this folder defines, by name."""
    found: dict[str, type[ControlMethod]] = {}
    for file in pkgutil.iter_modules(__path__, f"{__name__}."):
        for member in vars(import_module(file.name)).values():
            is_method = isinstance(member, type) and issubclass(member, ControlMethod)
            if is_method and "name" in vars(member) and found.setdefault(member.name, member) is not member:
                files = f"{found[member.name].__module__} and {member.__module__}"
                raise InputError(f"{files} both define the control method {member.name}")
    return found


def additive_methods() -> list[str]:
    return [name for name, method in method_classes().items() if method.is_additive]


def build_method(args: Namespace, dials: Dials) -> ControlMethod:
    if not dials.attributes:
        return ControlMethod(args, dials)
    methods = method_classes()
    if dials.method not in methods:
        raise InputError(
            f"the model needs the control method {dials.method!r}, and this installation has only: "
            f"{', '.join(methods)}"
        )
    return methods[dials.method](args, dials)
