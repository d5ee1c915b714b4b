"""The server against `Translator`: one request's delay, 16 clients' throughput, and memory. Linux only.

It starts a server of its own on the loopback address. The clients send single sentences, in DeepL's protocol.
"""

import argparse
import http.client
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle, islice, takewhile
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from benchmarks.process import CONTROL, ENVIRONMENT, ROOT
from data_prep.common.hardware import keep_freed_memory
from data_prep.common.text import read_lines
from fairseq_control import Segment, Translator
from fairseq_control.serve.scheduler import MAX_CHARACTERS

CLIENTS, MEMORY_READINGS = 16, 5


class Server(NamedTuple):
    pid: int
    port: int
    target_lang: str

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def translate(self, connection: http.client.HTTPConnection, text: str) -> str:
        body = json.dumps({"text": [text], "target_lang": self.target_lang}).encode()
        connection.request("POST", "/v2/translate", body, {"Content-Type": "application/json"})
        return json.load(connection.getresponse())["translations"][0]["text"]

    def megabytes(self) -> float:
        return (
            int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) * 1024 / 1e6
        )


@contextmanager
def started(model: str, threads: int, target_lang: str) -> Iterator[Server]:
    command = [*CONTROL, "serve", model, "--port", "0", "--threads", str(threads)]
    environment = {name: value for name, value in ENVIRONMENT.items() if name != "FAIRSEQ_CONTROL_KEY"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=ROOT, env=environment) as process:
        try:
            log = ""
            for line in process.stderr or ():
                if port := re.search(r"listening on .*:(\d+)", log := log + line):
                    yield Server(process.pid, int(port[1]), target_lang)
                    return
            sys.exit(f"the server did not start:\n{log}")
        finally:
            process.terminate()


def delay(server: Server, translator: Translator, sentences: Sequence[str]) -> None:
    own, added = [], []
    with closing(server.connect()) as connection:
        for sentence in sentences:
            start = time.perf_counter()
            (result,) = translator.translate_segments([Segment(sentence)])
            middle = time.perf_counter()
            if server.translate(connection, sentence) != result.text:
                sys.exit(f"the server translates this differently: {sentence}")
            own.append(1000 * (middle - start))
            added.append(1000 * (time.perf_counter() - middle) - own[-1])
    print(
        f"one request: {median(added):.1f} ms over Translator's {median(own):.1f} ms "
        f"(medians of {len(own)}; {quantiles(added, n=10)[-1]:.1f} ms over at the 90th percentile)"
    )


def seconds_for_clients(server: Server, sentences: Sequence[str]) -> float:
    left = iter(sentences)

    def client(_: int) -> None:
        with closing(server.connect()) as connection:
            for sentence in left:
                server.translate(connection, sentence)

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    return time.perf_counter() - start


def throughput(server: Server, translator: Translator, sentences: Sequence[str]) -> None:
    def seconds_in_parts(size: int) -> float:
        start = time.perf_counter()
        for first in range(0, len(sentences), size):
            translator.translate_segments(map(Segment, sentences[first : first + size]))
        return time.perf_counter() - start

    file, parts = seconds_in_parts(len(sentences)), seconds_in_parts(CLIENTS)
    clients = seconds_for_clients(server, sentences)
    rows = {"a file": file, f"Translator, {CLIENTS} at a time": parts, f"{CLIENTS} clients": clients}
    for name, seconds in rows.items():
        print(f"{name}: {len(sentences) / seconds:.0f} sentences a second, {file / seconds:.0%} of a file's")


def beside_long_request(server: Server, sentences: Sequence[str]) -> None:
    waits = []
    with closing(server.connect()) as long, closing(server.connect()) as short, ThreadPoolExecutor(1) as pool:
        running = pool.submit(server.translate, long, "\n".join(sentences)[:MAX_CHARACTERS])
        for sentence in takewhile(lambda _: not running.done(), cycle(sentences)):
            start = time.perf_counter()
            server.translate(short, sentence)
            waits.append(1000 * (time.perf_counter() - start))
        running.result()
    print(f"one request beside a long one: {median(waits):.0f} ms, and at most {max(waits):.0f} ms")


def memory(server: Server, sentences: Sequence[str], requests: int) -> None:
    stream, step = cycle(sentences), requests // MEMORY_READINGS
    readings = [server.megabytes()]
    for _ in range(MEMORY_READINGS):
        seconds_for_clients(server, list(islice(stream, step)))
        readings.append(server.megabytes())
    print(f"resident MB, before and after each {step:,} requests:", *(f"{x:.1f}" for x in readings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("source", type=Path, help="a sentence on each line")
    parser.add_argument(
        "--sentences", type=int, default=1000, help="for the throughput; a tenth for the delay"
    )
    parser.add_argument("--requests", type=int, default=10_000, help="for the memory; 0 leaves it out")
    parser.add_argument("--threads", type=int, default=1, help="of the server, and of Translator")
    args = parser.parse_args()
    keep_freed_memory()
    sentences = list(dict.fromkeys(read_lines(args.source)))  # a file's repeated lines would cost nothing
    translator = Translator.load(args.model, threads=args.threads)
    with started(args.model, args.threads, translator.target_lang) as server:
        translator.translate_segments(map(Segment, sentences[-100:]))  # both warm up
        seconds_for_clients(server, sentences[-100:])
        delay(server, translator, sentences[: args.sentences // 10])
        throughput(server, translator, sentences[: args.sentences])
        beside_long_request(server, sentences[: args.sentences])
        if args.requests:
            memory(server, sentences, args.requests)


if __name__ == "__main__":
    main()
