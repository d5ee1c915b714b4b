"""`controlled_translation`: fairseq's translation task, with attribute values for every sentence."""

import logging
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sacrebleu
import torch
from fairseq.optim.amp_optimizer import AMPOptimizer
from fairseq.sequence_scorer import SequenceScorer
from fairseq.tasks import register_task
from fairseq.tasks.translation import TranslationTask

from data_prep.common.attribute import NEUTRAL
from data_prep.common.errors import InputError
from data_prep.common.hardware import keep_freed_memory
from data_prep.common.manifest import REWRITES, TRANSFER, Manifest, open_annotations
from data_prep.common.subwords import EOS, PAD, Vocabulary
from data_prep.languages.words import bleu_tokenizer
from fairseq_control.controls.dials import NO_DIALS, Dials
from fairseq_control.controls.request import Request, RequestParser, needs_references
from fairseq_control.models.checkpoint import Provenance
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.controlled import generate, shared_dials
from fairseq_control.search.reader import Reader
from fairseq_control.tasks import checks
from fairseq_control.tasks.config import ControlledTranslationConfig
from fairseq_control.tasks.generator import ExactGenerator
from fairseq_control.tasks.interactive import NumberedDataset, SubwordCodec, unpack_line_numbers
from fairseq_control.training.criterions.cross_entropy import ControlledCrossEntropy
from fairseq_control.training.criterions.style_inference import OnlineStyleInference
from fairseq_control.training.criterions.synthetic import SyntheticSupervision
from fairseq_control.training.datasets.controlled import ControlledDataset
from fairseq_control.training.datasets.multitask import MultiTaskPairs
from fairseq_control.training.datasets.packed import PackedDataset
from fairseq_control.training.hardware import has_fast_bfloat16
from fairseq_control.training.optimisers.adam import fuse_adam
from fairseq_control.training.optimisers.muon import mark_hidden_matrices

Sample = dict[str, Any]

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
        self.packs = self.infers_styles = False
        self.requests: list[Request] = []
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
        self.model, self.model_args = super().build_model(cfg, from_checkpoint), cfg
        mark_hidden_matrices(self.model)
        return self.model

    def build_criterion(self, cfg: Any) -> Any:
        if (self.cfg.attr_weights or self.cfg.attr_file) and not self.cfg.eval_bleu:
            raise InputError(
                "a loss takes its attributes from the data; a request applies only to --eval-bleu"
            )
        criterion = super().build_criterion(cfg)
        self.packs = isinstance(criterion, ControlledCrossEntropy) and getattr(
            self.model, "takes_layouts", False
        )
        self.infers_styles = isinstance(criterion, SyntheticSupervision)
        return criterion

    def load_dataset(self, split: str, epoch: int = 1, combine: bool = False, **kwargs: Any) -> None:
        pairs, annotations = self._read(split)
        training, dials = split == self.cfg.train_subset and "task_cfg" not in kwargs, self._dials
        if not training and (self.cfg.attr_file or self.cfg.attr_weights):
            requests = self._parse_requests(dials)
            if self.cfg.attr_file and len(requests) != len(pairs):
                raise InputError(
                    f"{self.cfg.attr_file} has {len(requests)} lines but {split} has {len(pairs)}"
                )
            checks.check_oracle(requests, self.attributes, annotations, split)
        share = checks.checked_transfer_share(self.cfg, self.manifest, dials) if training else 0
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
        self.requests = self._parse_requests(_dials_of(models))
        if not (getattr(args, "print_alignment", None) or getattr(args, "retain_dropout", False)):
            kwargs.setdefault("seq_gen_cls", ExactGenerator)
        return super().build_generator(models, args, **kwargs)

    def build_bpe(self, args: Any) -> Any:
        return super().build_bpe(args) or SubwordCodec(self.vocabulary)

    def build_dataset_for_inference(
        self, src_tokens: Any, src_lengths: Any, **kwargs: Any
    ) -> NumberedDataset:
        dataset = NumberedDataset(
            super().build_dataset_for_inference(src_tokens, src_lengths, **kwargs), self.lines_read
        )
        self.lines_read += len(dataset)
        if self.cfg.attr_file and self.lines_read > len(self.requests):
            raise InputError(f"{self.cfg.attr_file} has {len(self.requests)} lines but the input has more")
        return dataset

    def inference_step(
        self, generator: Any, models: list[Any], sample: Sample, *args: Any, **kwargs: Any
    ) -> Hypotheses:
        sample = unpack_line_numbers(sample)
        dials = _dials_of(models)
        requests = [self.requests[line if self.cfg.attr_file else 0] for line in sample["id"].tolist()]
        is_scoring = isinstance(generator, SequenceScorer)

        tokens = sample["net_input"]["src_tokens"]
        sources = [[token for token in row if token not in (PAD, EOS)] for row in tokens.tolist()]

        def search(values: np.ndarray) -> Hypotheses:
            controls = torch.from_numpy(values).to(tokens.device)
            inputs = sample["net_input"] | ({} if dials is NO_DIALS else {"controls": controls})
            batch = sample | {"net_input": inputs}
            return TranslationTask.inference_step(self, generator, models, batch, *args, **kwargs)

        def oracle(name: str) -> np.ndarray:
            if "annotations" not in sample:
                raise InputError(
                    "oracle needs references: use fairseq-generate, or translate with --references"
                )
            return sample["annotations"][:, dials.names.index(name)].cpu().numpy()

        if is_scoring and any(dial.value == NEUTRAL for request in requests for dial in request.values()):
            raise InputError("length=neutral:F needs a translation, and --score-reference makes none")
        reader = Reader(self.vocabulary, self.manifest.target_lang)
        hypotheses = generate(search, sources, dials, requests, oracle, reader)
        for source, outputs in zip(sources, hypotheses, strict=True):
            # Given nothing, a model invents a sentence. An empty line should stay empty.
            for output in () if source or is_scoring else outputs:
                output.update(
                    tokens=output["tokens"][-1:], positional_scores=torch.zeros(1), score=torch.zeros(())
                )
        return hypotheses

    @property
    def _dials(self) -> Dials:
        return _dials_of([self.model])

    def _parse_requests(self, dials: Dials) -> list[Request]:
        parser = RequestParser(dials, self.cfg.allow_out_of_range)
        if self.cfg.attr_file:
            requests = list(parser.parse_file(Path(self.cfg.attr_file)))
        else:
            requests = [parser.parse(self.cfg.attr_weights or "")]
        annotated = {attribute.name for attribute in self.attributes}
        if missing := {name for request in requests for name in needs_references(request)} - annotated:
            raise InputError(
                f"oracle needs annotations, and {self.folder} has none for {', '.join(sorted(missing))}"
            )
        return requests


def _dials_of(models: list[Any]) -> Dials:
    return shared_dials([getattr(model, "dials", NO_DIALS) for model in models])
