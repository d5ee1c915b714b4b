"""Each of fairseq's entry points obeys a request or refuses it."""

from unittest import mock

import pytest
import torch
from helpers import PLUGIN, fairseq, generate, hypotheses, read, register_share, write

import fairseq_control.plugin  # noqa: F401
from fairseq_control import InputError, Translator

# isort: split
from fairseq.logging.progress_bar import NoopProgressBar
from fairseq.models.transformer import TransformerModel

LEVELS = ("polite", "informal")


def from_pretrained(checkpoint, data, **overrides):
    return TransformerModel.from_pretrained(str(checkpoint.parent), checkpoint.name, str(data), **overrides)


def validation_loss(data, checkpoint, *flags):
    flags = ["--path", checkpoint, "--max-tokens", 4096, "--log-format", "none", *flags]
    # The command would also replace the handlers of the root logger.
    with (
        mock.patch.object(NoopProgressBar, "print") as report,
        mock.patch("fairseq_cli.validate.reset_logging"),
    ):
        fairseq("validate", data, *PLUGIN, *flags)
    return report.call_args.args[0]["nll_loss"]


@pytest.fixture(scope="module")
def hub(toy_checkpoint, toy_data):
    return from_pretrained(toy_checkpoint, toy_data)


@pytest.fixture(scope="module")
def translator(toy_model):
    return Translator.load(toy_model, exact=True)


@pytest.fixture(scope="module")
def sources(toy_corpus):
    return [line for line in read(toy_corpus / "test.en") if line.startswith("You")][:12]


@pytest.fixture(scope="module")
def bleu_checkpoint(toy_checkpoint, tmp_path_factory):
    """As if it had been trained with a request for --eval-bleu."""
    state = torch.load(toy_checkpoint)
    state["cfg"]["task"].update(eval_bleu=True, eval_bleu_args='{"beam": 1}', attr_weights="length=0.75")
    torch.save(state, path := tmp_path_factory.mktemp("bleu") / "checkpoint.pt")
    return path


def test_the_hub_interface_translates_raw_text_under_requests(hub, translator, sources):
    each = [f"politeness={level}" for level in LEVELS] * 6
    for request in ("politeness=polite", "politeness=informal,length=1.3", "length=80%", each):
        assert hub.translate(sources, attr_weights=request) == translator.translate(sources, request)
    assert hub.translate(sources) == translator.translate(sources)
    assert hub.translate(sources[0], attr_weights=each[1]) == translator.translate(sources[0], each[1])
    best, *_ = hub.generate(hub.encode(sources[0]), attr_weights=each[:1])
    assert hub.decode(best["tokens"]) == translator.translate(sources[0], each[0])


def test_the_hub_interface_samples_under_requests(hub, sources):
    torch.manual_seed(0)
    for level in LEVELS:
        outputs = hub.sample(sources, sampling=True, sampling_topk=2, attr_weights=f"politeness={level}")
        assert register_share(level, sources, outputs) > 0.7


def test_each_call_numbers_its_sentences_from_zero(hub, sources):
    seen = set()

    def allowed(sentence, _):
        seen.add(int(sentence))
        return list(range(len(hub.tgt_dict)))

    for _ in range(2):
        hub.translate(sources[:2], beam=1, prefix_allowed_tokens_fn=allowed)
    assert seen == {0, 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attr_weights": "bogus=1"}, "unknown attribute 'bogus'"),
        ({"attr_weights": "oracle"}, "oracle needs references"),
        ({"attr_weights": ["length=1"]}, "1 requests for 12 sentences"),
        ({"attr_weights": {"length": 1}}, "a string, or a list"),
        ({"politeness": "polite"}, "politeness: no option"),
    ],
)
def test_the_hub_interface_refuses(hub, sources, options, message):
    with pytest.raises(InputError, match=message):
        hub.translate(sources, **options)


def test_the_hub_interface_has_no_references_to_score(hub, sources):
    with pytest.raises(InputError, match="scoring needs references"):
        hub.score(sources)


def test_only_a_request_given_at_loading_is_a_default(bleu_checkpoint, toy_data, translator, sources):
    assert translator.translate(sources, "length=0.75") != translator.translate(sources)
    assert from_pretrained(bleu_checkpoint, toy_data).translate(sources) == translator.translate(sources)
    asked = from_pretrained(bleu_checkpoint, toy_data, attr_weights="length=1.3")
    assert asked.translate(sources) == translator.translate(sources, "length=1.3")
    assert asked.translate(sources, attr_weights="neutral") == translator.translate(sources)


def test_a_plain_checkpoint_refuses_requests(plain_checkpoint, toy_data):
    with pytest.raises(InputError, match="needs a model that was trained with"):
        from_pretrained(plain_checkpoint, toy_data).translate("a", attr_weights="length=1")
    with pytest.raises(InputError, match="has no dials"):
        validation_loss(toy_data, plain_checkpoint, "--attr-weights", "length=1")


def test_the_validation_loss_follows_the_request(
    toy_data, toy_corpus, toy_checkpoint, bleu_checkpoint, tmp_path
):
    oracle, masked, neutral = (
        validation_loss(toy_data, toy_checkpoint, *flags)
        for flags in (["--attr-weights", "oracle"], [], ["--attr-weights", "neutral"])
    )
    assert oracle < masked < neutral
    assert validation_loss(toy_data, bleu_checkpoint) == masked
    file = write(tmp_path / "requests", ["oracle"] * len(read(toy_corpus / "valid.en")))
    assert validation_loss(toy_data, bleu_checkpoint, "--attr-file", file) == oracle
    with pytest.raises(InputError, match="need a translation"):
        validation_loss(toy_data, toy_checkpoint, "--attr-weights", "length=90%")


def test_eval_lm_is_refused(toy_data, toy_checkpoint):
    with pytest.raises(InputError, match="is for language models"):
        fairseq("eval_lm", toy_data, *PLUGIN, "--path", toy_checkpoint)


def test_a_request_steers_what_follows_a_prefix(toy_data, toy_corpus, toy_checkpoint):
    flags = ["--prefix-size", 1, "--beam", 1, "--attr-weights"]
    shorter, longer = (generate(toy_data, toy_checkpoint, *flags, f"length={x}") for x in ("0.75", "130%"))
    assert len(" ".join(longer)) > 1.1 * len(" ".join(shorter))
    assert [x[0] for x in longer] == [x[0] for x in read(toy_corpus / "test.de")]


def test_constraints_and_requests_hold_together(toy_data, toy_checkpoint, sources, tmp_path):
    def constrained(term, *flags):
        file = write(tmp_path / "input", [f"{source}\t{term}" for source in sources[:4]])
        flags = ["--path", toy_checkpoint, "--input", file, "--buffer-size", 4, "--batch-size", 4, *flags]
        lines = fairseq("interactive", toy_data, *PLUGIN, "--constraints", "--max-len-b", 30, *flags)
        return [best for (best,) in hypotheses(lines)]

    for level in LEVELS:
        outputs = constrained("Auto", "--attr-weights", f"politeness={level}")
        assert all("Auto" in output for output in outputs)
        assert register_share(level, sources[:4], outputs) > 0.7
    with pytest.raises(InputError, match="target dictionary lacks"):
        constrained("車")
