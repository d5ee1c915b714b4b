"""Patches that let the object from fairseq's `from_pretrained` take raw text and `attr_weights`.

It may come from any model class, so the plugin cannot supply a subclass. Importing this module applies them.
"""

from collections.abc import Sequence
from inspect import signature
from typing import Any

from fairseq_control.patches import compat  # noqa: F401

# isort: split
from fairseq.hub_utils import GeneratorHubInterface

from data_prep.common.errors import InputError


def has_dials(task: Any) -> bool:
    """Whether this is the plugin's task, whose module imports the patches."""
    return hasattr(task, "request_is_for_bleu")


def _init_with_subwords(hub: Any, cfg: Any, task: Any, models: Any) -> None:
    """fairseq's commands ask the task for the subwords, but its hub interface does not."""
    _init(hub, cfg, task, models)
    if has_dials(task) and hub.bpe is None:
        hub.tokenizer, hub.bpe = task.build_tokenizer(cfg.tokenizer), task.build_bpe(None)


def _generate_under_request(hub: Any, tokenized_sentences: Any, *args: Any, **options: Any) -> Any:
    """Check the options, since fairseq accepts any name. It passes them on to `task.build_generator`."""
    request = options.get("attr_weights")
    if not has_dials(hub.task):
        if request is not None:
            raise InputError("attr_weights needs a model that was trained with --task controlled_translation")
        return _generate(hub, tokenized_sentences, *args, **options)

    if unknown := options.keys() - {"attr_weights", *hub.cfg.generation, *signature(_generate).parameters}:
        raise InputError(
            f"{', '.join(sorted(unknown))}: no option of fairseq's search; "
            "a request is written as attr_weights='length=0.9'"
        )
    if request is None:
        options["attr_weights"] = "neutral" if hub.task.request_is_for_bleu else None
    elif not isinstance(request, str):
        if not (isinstance(request, Sequence) and all(isinstance(text, str) for text in request)):
            raise InputError(f"attr_weights is a string, or a list with one for each sentence: {request!r}")
        count = 1 if getattr(tokenized_sentences, "ndim", 2) == 1 else len(tokenized_sentences)
        if len(request) != count:
            raise InputError(f"attr_weights has {len(request)} requests for {count} sentences")
    return _generate(hub, tokenized_sentences, *args, **options)


_init, GeneratorHubInterface.__init__ = GeneratorHubInterface.__init__, _init_with_subwords
_generate, GeneratorHubInterface.generate = GeneratorHubInterface.generate, _generate_under_request
