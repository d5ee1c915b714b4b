"""Opening the server's socket, and answering on it until a signal comes."""

import os
import signal
import socket
import sys

import uvicorn
from fastapi import FastAPI

from data_prep.common.errors import InputError
from fairseq_control.serve.access import is_loopback

MAX_HEAD_BYTES = 1 << 18  # Apertium's protocol has the text in the address


def open_socket(host: str, port: int, has_key: bool) -> socket.socket:
    if not (is_loopback(host) or has_key):
        raise InputError(
            f"--host {host} lets other machines call the server, so it needs a key: "
            "set FAIRSEQ_CONTROL_KEY, or give --key-file"
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError, TypeError) as error:
        number = getattr(error, "errno", None) or 0  # a failed look-up of the name has a negative one
        cause = os.strerror(number) if number > 0 else error
        raise InputError(
            f"cannot listen on {host}, port {port}: {cause}; try another --host or --port"
        ) from error
    # Otherwise an answer's body waits some 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def new_server(app: FastAPI) -> uvicorn.Server:
    """A server without an access log, which would show the text and the key in an address."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            access_log=False,
            log_config=None,
            log_level="warning",
            server_header=False,
            proxy_headers=False,
            ws="none",
            h11_max_incomplete_event_size=MAX_HEAD_BYTES,
        )
    )


def run_until_stopped(server: uvicorn.Server, listener: socket.socket) -> None:
    """On SIGTERM, finish the requests that have begun, and return."""
    signal.signal(signal.SIGTERM, server.handle_exit)  # uvicorn raises the signal again when it is done
    # A search lets go of the GIL at each kernel, and would wait 5 ms each time for a thread in Python.
    sys.setswitchinterval(0.0005)
    server.run([listener])
