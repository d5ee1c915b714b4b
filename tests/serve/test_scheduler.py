"""Batching, fairness, full queues, and clients that go."""

import asyncio
import threading
from types import SimpleNamespace

import pytest
from serve_helpers import SENTENCE, answer_on, serving, translator, wait_until, watched_model

pytest.importorskip("fastapi")

from fairseq_control import Segment
from fairseq_control.serve import scheduler, turns

LONG = {"text": "HOLD. " + f"{SENTENCE} " * 40}


def translated_together(model, texts, cancelled=()):
    """The result or the exception of each text, which are all asked for at once."""

    async def ask():
        own = scheduler.Scheduler()
        tasks = [asyncio.create_task(own.translate(model, [Segment(text)])) for text in texts]
        await asyncio.sleep(0)
        for index in cancelled:
            tasks[index].cancel()
        return await asyncio.gather(*tasks, return_exceptions=True)

    return asyncio.run(ask())


def test_waiting_requests_share_a_batch_without_those_that_have_gone():
    model = watched_model()
    texts = [f"You use Tom's {thing} soon." for thing in ("tent", "car", "bike", "ladder")]
    results = translated_together(model, texts, cancelled=[1])
    del texts[1], results[1]
    assert [x.text for (x,) in results] == translator().translate(texts)
    assert [[x.text for x in batch] for batch in model.batches] == [texts]


def test_a_request_that_breaks_its_batch_fails_alone():
    first, failed, last = translated_together(watched_model(), [SENTENCE, "FAIL", SENTENCE])
    assert isinstance(failed, RuntimeError)
    assert first[0].text == last[0].text == translator().translate(SENTENCE)


def test_a_long_request_holds_up_no_other(tmp_path):
    with serving(tmp_path) as server:
        held = server.send("/api/translate", LONG)
        wait_until(lambda: server.model.batches)
        for text in (SENTENCE, f"{SENTENCE} " * 40):
            assert "Zelt" in server.call("/api/translate", {"text": text}).json["text"]
        assert server.model.ended == 2
        server.model.release.set()
        assert answer_on(held).json["text"].count("Zelt") >= 40


@pytest.mark.parametrize("request_", [LONG, {"text": "HOLD"}], ids=["long", "short"])
def test_a_full_queue_refuses_until_a_client_goes(tmp_path, monkeypatch, request_):
    monkeypatch.setattr(scheduler, "MAX_LONG_JOBS", 1)
    monkeypatch.setattr(scheduler, "MAX_SHORT_REQUESTS", 1)
    with serving(tmp_path) as server:
        held = server.send("/api/translate", request_)
        wait_until(lambda: server.model.batches)
        refused = server.call("/api/translate", request_)
        assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
        assert server.call("/health").status == 200
        held.close()
        wait_until(lambda: server.model.ended)  # though it was never released
        server.model.release.set()
        assert server.call("/api/translate", request_).status == 200


def test_a_search_pauses_at_every_step_and_gives_the_same_translation():
    from fairseq_control.serve.models import Model

    pauses = []
    pausing = Model.pausing(watched_model(), lambda: pauses.append(None))
    assert (text := pausing.translate(SENTENCE)) == translator().translate(SENTENCE)
    assert len(pauses) > len(text.split())


def test_jobs_take_turns_and_the_urgent_one_has_every_second(monkeypatch):
    order = []
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=lambda: len(order)))  # a step ends a turn
    monkeypatch.setattr(turns, "TURN_SECONDS", 0.01)

    def work(name, pause):
        with pytest.raises(turns.Dropped):
            while True:
                pause()
                order.append(name)

    def is_over():
        return len(order) >= 12

    own = turns.Turns()
    with own.join(is_over) as a, own.join(is_over) as b, own.join(is_over) as c, own.join(is_over, True) as u:
        threads = [threading.Thread(target=work, args=x) for x in zip("abcu", [a, b, c, u], strict=True)]
        for action in (threading.Thread.start, threading.Thread.join):
            list(map(action, threads))
    assert "".join(order) == "aubucu" * 2
