"""`controlled_translation`: fairseq's translation task, with attribute values for every sentence."""

import logging
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import sacrebleu
import torch
from fairseq.optim.amp_optimizer import AMPOptimizer
from fairseq.tasks import register_task
from fairseq.tasks.translation import TranslationTask

from data_prep.common.errors import InputError
from data_prep.common.hardware import keep_freed_memory
from data_prep.common.manifest import REWRITES, TRANSFER, Manifest, open_annotations
from data_prep.common.subwords import Vocabulary
from data_prep.languages.words import bleu_tokenizer
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.request import needs_references
from fairseq_control.models.checkpoint import Provenance
from fairseq_control.models.hydra_config import as_flags
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.reader import Reader
from fairseq_control.tasks import checks
from fairseq_control.tasks.config import ControlledTranslationConfig
from fairseq_control.tasks.dictionary import FastDictionary
from fairseq_control.tasks.generator import ExactGenerator
from fairseq_control.tasks.inference import Sample, dials_of, generate_batch, with_controls
from fairseq_control.tasks.interactive import NumberedDataset, SubwordCodec, unpack_line_numbers
from fairseq_control.tasks.requests import Requests
from fairseq_control.training.criterions.cross_entropy import ControlledCrossEntropy
from fairseq_control.training.criterions.style_inference import OnlineStyleInference
from fairseq_control.training.criterions.synthetic import SyntheticSupervision
from fairseq_control.training.datasets.controlled import ControlledDataset, mostly_neutral
from fairseq_control.training.datasets.multitask import MultiTaskPairs
from fairseq_control.training.datasets.packed import PackedDataset
from fairseq_control.training.hardware import has_fast_bfloat16
from fairseq_control.training.optimisers.adam import fuse_adam
from fairseq_control.training.optimisers.muon import mark_hidden_matrices

logger = logging.getLogger(__name__)


@register_task("controlled_translation", dataclass=ControlledTranslationConfig)
class ControlledTranslationTask(TranslationTask):
    cfg: ControlledTranslationConfig

    def __init__(self, cfg: ControlledTranslationConfig, src_dict: Any, tgt_dict: Any) -> None:
        super().__init__(cfg, src_dict, tgt_dict)
        self.folder = Path(cfg.data)
        self.manifest = Manifest.load(self.folder)
        self.attributes = self.manifest.attributes
        self.vocabulary = Vocabulary.load(self.folder)
        self.model: Any = None  # the last one built: it decides what a batch holds
        self.packs = self.infers_styles = self.has_tokenizer = False
        # Whether the request in `cfg` is that of a training run, which applies it only to --eval-bleu.
        self.request_is_for_bleu = True
        self.requests: Requests | None = None  # those for the validation or test set, if any are given
        self.lines_read = 0

    @classmethod
    def setup_task(cls, cfg: ControlledTranslationConfig, **kwargs: Any) -> "ControlledTranslationTask":
        manifest = Manifest.load(Path(cfg.data))
        langs = manifest.source_lang, manifest.target_lang
        if (cfg.source_lang or langs[0], cfg.target_lang or langs[1]) != langs:
            raise InputError(
                f"the annotations in {cfg.data} describe translations from {langs[0]} to {langs[1]}"
            )
        cfg.source_lang, cfg.target_lang = langs
        checks.check_flags(cfg)
        return super().setup_task(cfg, **kwargs)

    @classmethod
    def load_dictionary(cls, filename: str) -> FastDictionary:
        return FastDictionary.load(filename)

    def state_dict(self) -> dict[str, Any]:
        manifest = self.manifest
        return Provenance(manifest.source_lang, manifest.target_lang, self.vocabulary, self.folder).state()

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        provenance = Provenance.from_state(state_dict)
        if provenance and not provenance.vocabulary.matches(self.vocabulary):
            raise InputError(
                f"the checkpoint was trained with other subwords than those of {self.folder}; "
                "prepare the data with --subword-model and the model's own"
            )

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        cfg = cfg if from_checkpoint else as_flags(cfg)
        self.model, self.model_args = super().build_model(cfg, from_checkpoint), cfg
        mark_hidden_matrices(self.model)
        return self.model

    def build_criterion(self, cfg: Any, **kwargs: Any) -> Any:
        if self._has_request and self.request_is_for_bleu and not self.cfg.eval_bleu:
            raise InputError(
                "training takes its attributes from the data; a request applies only to --eval-bleu"
            )
        criterion = super().build_criterion(cfg, **kwargs)
        self.packs = isinstance(criterion, ControlledCrossEntropy) and getattr(
            self.model, "takes_layouts", False
        )
        self.infers_styles = isinstance(criterion, SyntheticSupervision)
        return criterion

    def load_dataset(self, split: str, epoch: int = 1, combine: bool = False, **kwargs: Any) -> None:
        pairs, annotations = self._read(split)
        training, dials = split == self.cfg.train_subset and "task_cfg" not in kwargs, self._dials
        if not training and self._has_request:
            self.requests = self._read_requests(dials)
            if self.requests.origin and (count := len(self.requests.listed)) != len(pairs):
                raise InputError(f"{self.requests.origin} has {count} lines but {split} has {len(pairs)}")
            checks.check_oracle(self.requests.listed, self.attributes, annotations, split)
        share = checks.checked_transfer_share(self.cfg, self.manifest, dials) if training else 0
        if training:
            checks.check_dial_flags(self.cfg, dials)
        if not hasattr(self.model, "dials"):
            if share:
                raise InputError("--transfer-share needs a controlled model; --attrs none gives one no dials")
            return
        if share:
            rewrites, styles = self._read(REWRITES)
            copies = self.vocabulary.joint and not self.cfg.no_transfer_copies
            pairs = MultiTaskPairs(pairs, rewrites, share, copies)
            annotations = np.concatenate([annotations, styles, *[styles] * copies])
        rates = self.cfg.attr_mask_rate, self.cfg.neutral_share
        wrap = (
            partial(PackedDataset, slots=self.model.slots) if training and self.packs else ControlledDataset
        )
        self.datasets[split] = wrap(
            pairs,
            annotations,
            checks.annotation_columns(dials, self.attributes),
            rates if dials.has_neutral and not split.startswith(TRANSFER) else (0, 0),
            self.cfg.training_strength,
            self.cfg.seed,
            training,
        )
        if training:
            checks.check_taught(self.datasets[split], dials, self.infers_styles)

    def _read(self, split: str) -> tuple[Any, np.ndarray]:
        self.manifest.verify(self.folder, split)
        super().load_dataset(split, combine=False)
        return self.datasets[split], open_annotations(self.folder, split)

    # Training

    def check_start(self, checkpoint: Path) -> None:
        dials, args = self._dials, self.model_args
        if known := checks.check_start(checkpoint, args, dials, self.vocabulary, self.infers_styles):
            # Keep the checkpoint's ranges, to which its weights are calibrated, instead of the new data's.
            for index, attribute in enumerate(known.attributes):
                dials.attributes[index] = replace(dials.attributes[index], percentiles=attribute.percentiles)
            args.dials = dials.to_json()

    def reduce_metrics(self, logging_outputs: list[Sample], criterion: Any) -> None:
        super().reduce_metrics(logging_outputs, criterion)
        if isinstance(criterion, OnlineStyleInference):
            criterion.check_collapse(logging_outputs)

    def train_step(
        self, sample: Sample, model: Any, criterion: Any, optimizer: Any, *args: Any, **kwargs: Any
    ) -> Any:
        keep_freed_memory()
        fuse_adam(optimizer)
        finish = self.cfg.neutral_finish
        if finish and kwargs["update_num"] >= (1 - finish) * self.cfg.max_update:
            sample = mostly_neutral(sample)

        def in_precision(model: Any, sample: Sample) -> Any:
            with self._autocast(next(model.parameters()), optimizer):
                return criterion(model, sample)

        return super().train_step(sample, model, in_precision, optimizer, *args, **kwargs)

    def _autocast(self, parameter: torch.Tensor, optimizer: Any) -> AbstractContextManager[Any]:
        if parameter.dtype != torch.float32 or isinstance(optimizer, AMPOptimizer):
            return nullcontext()  # --fp16 and --amp are fairseq's own
        precision = str(self.cfg.precision)
        enabled = has_fast_bfloat16(parameter.device) if precision == "auto" else precision == "bfloat16"
        return torch.autocast(parameter.device.type, torch.bfloat16, enabled)

    def valid_step(self, sample: Sample, model: Any, criterion: Any) -> Any:
        """The loss is under the data's masked annotations, unless `fairseq-validate` is given a request."""
        dials = self._dials
        if self.requests and not self.request_is_for_bleu and dials.attributes:
            sample = with_controls(sample, self.requests.controls_for_references(sample, dials))
        return super().valid_step(sample, model, criterion)

    def _inference_with_bleu(self, generator: Any, sample: Sample, model: Any) -> Any:
        """`--eval-bleu` on joined text, tokenised as the target language is by convention."""

        def decode(tokens: list[int]) -> str:
            text = self.vocabulary.target.decode(tokens)
            return self.tokenizer.decode(text) if self.tokenizer else text

        outputs = [
            decode(best["tokens"].tolist()) for best, *_ in self.inference_step(generator, [model], sample)
        ]
        references = [decode(row) for row in sample["target"].tolist()]
        if self.cfg.eval_bleu_print_samples:
            logger.info("example hypothesis: %s\nexample reference: %s", outputs[0], references[0])
        tokenizer = "none" if self.cfg.eval_tokenized_bleu else bleu_tokenizer(self.manifest.target_lang)
        return sacrebleu.corpus_bleu(outputs, [references], tokenize=tokenizer)

    # Generation

    def build_generator(self, models: list[Any], args: Any, **kwargs: Any) -> Any:
        if not (getattr(args, "print_alignment", None) or getattr(args, "retain_dropout", False)):
            kwargs.setdefault("seq_gen_cls", partial(ExactGenerator, self.vocabulary))
        generator = super().build_generator(models, args, **kwargs)
        # The hub interface builds a generator for each call, and calls may run in several threads.
        generator.requests = self._read_requests(dials_of(models), getattr(args, "attr_weights", None))
        return generator

    def build_tokenizer(self, args: Any) -> Any:
        tokenizer = super().build_tokenizer(args)
        self.has_tokenizer = tokenizer is not None
        return tokenizer

    def build_bpe(self, args: Any) -> Any:
        """fairseq builds the tokenizer first. Only `fairseq-generate` has loaded a dataset by now."""
        return super().build_bpe(args) or SubwordCodec(
            self.vocabulary, self.has_tokenizer, bool(self.datasets)
        )

    def build_dataset_for_inference(
        self, src_tokens: Any, src_lengths: Any, **kwargs: Any
    ) -> NumberedDataset:
        dataset = NumberedDataset(
            super().build_dataset_for_inference(src_tokens, src_lengths, **kwargs), self.lines_read
        )
        self.lines_read += len(dataset)
        return dataset

    def inference_step(
        self,
        generator: Any,
        models: list[Any],
        sample: Sample,
        prefix_tokens: torch.Tensor | None = None,
        constraints: torch.Tensor | None = None,
    ) -> Hypotheses:
        requests = getattr(generator, "requests", None) or self._read_requests(dials_of(models))
        reader = Reader(self.vocabulary, self.manifest.target_lang)
        forced = {"prefix_tokens": prefix_tokens, "constraints": constraints}
        return generate_batch(generator, models, unpack_line_numbers(sample), requests, reader, **forced)

    def eval_lm_dataloader(self, **kwargs: Any) -> NoReturn:
        raise InputError(
            "fairseq-eval-lm is for language models: use fairseq-validate, or generate with --score-reference"
        )

    @property
    def _dials(self) -> Dials:
        return dials_of([self.model])

    @property
    def _has_request(self) -> bool:
        return bool(self.cfg.attr_weights or self.cfg.attr_file)

    def _read_requests(self, dials: Dials, given: str | Sequence[str] | None = None) -> Requests:
        requests = Requests.read(self.cfg, dials, given)
        wanted = {name for request in requests.listed for name in needs_references(request)}
        if missing := wanted - {attribute.name for attribute in self.attributes}:
            raise InputError(
                f"oracle needs annotations, and {self.folder} has none for {', '.join(sorted(missing))}"
            )
        return requests
