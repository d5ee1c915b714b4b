"""The tokens around a sentence, which tell a Hugging Face model what to translate from and into."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from data_prep.common.errors import InputError
from data_prep.languages import language
from fairseq_control.store.hub.languages import (
    declared_languages,
    is_among,
    t5_prefixes,
    tag_code,
    tag_for,
    wrong_direction,
)
from fairseq_control.store.hub.subwords import is_mbart_50


class Frame(NamedTuple):
    """The model's own token ids around a sentence."""

    before_source: list[int]
    after_source: list[int]
    before_target: list[int]  # after the decoder's start token
    start: int | None = None  # replaces the configuration's start token: mBART-25 starts with a language tag

    def decoder_prefix(self, config: dict[str, Any]) -> list[int]:
        """All that the decoder reads before it writes the first word."""
        return [config["decoder_start_token_id"] if self.start is None else self.start, *self.before_target]


@dataclass(frozen=True)
class Framer(ABC):
    """How one family is told its languages."""

    name: str
    config: dict[str, Any]
    settings: dict[str, Any]  # tokenizer_config.json
    tags: dict[str, int]  # the model's language tags, and their ids
    eos: int
    encode: Callable[[str], list[int] | None]  # a text's ids, or None if it has an unknown character

    @abstractmethod
    def declared(self) -> tuple[list[str], list[str]]:
        """The source and the target languages that the model's files name, if they name any."""

    @abstractmethod
    def check_direction(self, source_lang: str, target_lang: str) -> None:
        """Refuses languages that the model cannot translate between, whatever its tags are."""

    @abstractmethod
    def frame(
        self, source_lang: str, target_lang: str, source_tag: str | None, target_tag: str | None
    ) -> Frame: ...

    def languages(self, source_lang: str | None, target_lang: str | None) -> tuple[str, str]:
        """Fills in a language that is not given, if the model declares only one."""
        found, missing = [], []
        for flag, given, own in zip(("-s", "-t"), (source_lang, target_lang), self.declared(), strict=True):
            if given or len(own) == 1:
                found.append(given or own[0])
            else:
                missing.append(f"{flag} {'|'.join(own) or 'LANG'}")
        if missing:
            raise InputError(f"{self.name} needs to be told its languages: give {' and '.join(missing)}")
        return found[0], found[1]

    def _tag(self, code: str) -> int:
        if tag := code if code in self.tags else tag_for(code, self.tags):
            return self.tags[tag]
        codes = " ".join(sorted(map(tag_code, self.tags)))
        raise InputError(f"{self.name} has no language {code}; it has {codes or 'no language tags'}")

    def _refuse_target_tag(self, tag: str | None) -> None:
        if tag:
            raise InputError(
                f"--target-tag is for NLLB, M2M-100 and mBART; {self.name} takes only --source-tag"
            )


class MarianFramer(Framer):
    """A model with several target languages reads a tag before the source."""

    def declared(self) -> tuple[list[str], list[str]]:
        sources, targets = (declared_languages(self.settings.get(f"{x}_lang")) for x in ("source", "target"))
        return sources, targets

    def check_direction(self, source_lang: str, target_lang: str) -> None:
        sources, targets = self.declared()
        can_read = not sources or is_among(source_lang, sources)
        can_write = not targets or is_among(target_lang, targets) or tag_for(target_lang, self.tags)
        if not (can_read and can_write):
            known = f"{self.settings.get('source_lang')} to {self.settings.get('target_lang')}"
            raise wrong_direction(self.name, known, source_lang, target_lang)

    def frame(
        self, source_lang: str, target_lang: str, source_tag: str | None, target_tag: str | None
    ) -> Frame:
        self._refuse_target_tag(target_tag)
        return Frame(
            [self._tag(source_tag or target_lang)] if self.tags or source_tag else [], [self.eos], []
        )


class T5Framer(Framer):
    """T5 reads its task in words before the source."""

    def declared(self) -> tuple[list[str], list[str]]:
        pairs = t5_prefixes(self.config)
        return sorted({source for source, _ in pairs}), sorted({target for _, target in pairs})

    def check_direction(self, source_lang: str, target_lang: str) -> None:
        """Flan-T5 inherits the list of tasks but knows others too, which a prefix of one's own can name."""
        source, target = language(source_lang).code, language(target_lang).code
        pairs, is_flan = t5_prefixes(self.config), "gated" in self.config.get("feed_forward_proj", "")
        if (target, source) in pairs and (source, target) not in pairs and not is_flan:
            raise wrong_direction(self.name, self._listed_pairs(), source_lang, target_lang)

    def frame(
        self, source_lang: str, target_lang: str, source_tag: str | None, target_tag: str | None
    ) -> Frame:
        self._refuse_target_tag(target_tag)
        prefix = self._prefix(source_lang, target_lang) if source_tag is None else source_tag
        if (ids := self.encode(prefix)) is None:
            raise InputError(f"{self.name} cannot read the task prefix {prefix!r}")
        return Frame(ids, [self.eos], [])

    def _prefix(self, source_lang: str, target_lang: str) -> str:
        source, target, prefixes = language(source_lang), language(target_lang), t5_prefixes(self.config)
        if prefix := prefixes.get((source.code, target.code)):
            return prefix
        if not prefixes and source.name and target.name:
            return f"translate {source.name} to {target.name}:"
        listed = f"only {self._listed_pairs()}" if prefixes else "nor any other"
        raise InputError(
            f"{self.name} names no task for {source_lang} to {target_lang}, {listed}; "
            'retrofit takes another prefix, as in --source-tag "translate English to German:"'
        )

    def _listed_pairs(self) -> str:
        return ", ".join(f"{source} to {target}" for source, target in t5_prefixes(self.config))


class MultilingualFramer(Framer):
    """NLLB, M2M-100 and mBART read a tag with the source, and start the target with another."""

    def declared(self) -> tuple[list[str], list[str]]:
        """A source language alone is only the tokenizer's default, and says nothing of the model."""
        source, target = self.settings.get("src_lang"), self.settings.get("tgt_lang")
        return ([source], [target]) if source and target else ([], self._only_target())

    def check_direction(self, source_lang: str, target_lang: str) -> None:
        if (only := self._only_target()) and not is_among(target_lang, only):
            raise wrong_direction(self.name, f"into {only[0]}", source_lang, target_lang)

    def frame(
        self, source_lang: str, target_lang: str, source_tag: str | None, target_tag: str | None
    ) -> Frame:
        source, target = self._tag(source_tag or source_lang), self._tag(target_tag or target_lang)
        if self.config["model_type"] == "mbart" and not is_mbart_50(self.config, self.settings):
            return Frame([], [self.eos, source], [], target)
        if self.settings.get("legacy_behaviour"):
            return Frame([], [self.eos, source], [target])
        return Frame([source], [self.eos], [target])

    def _only_target(self) -> list[str]:
        """A model that was fine-tuned for one target language has that tag in its configuration."""
        ids = self.config.get("decoder_start_token_id"), self.config.get("forced_bos_token_id")
        return [tag_code(tag) for tag, tag_id in self.tags.items() if tag_id in ids]


FRAMERS: dict[str, type[Framer]] = {
    "marian": MarianFramer,
    "m2m_100": MultilingualFramer,
    "mbart": MultilingualFramer,
    "t5": T5Framer,
}
