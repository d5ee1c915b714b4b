"""Who may call the server: no other site's page, and nobody without the key if there is one."""

import hmac
import re
from collections.abc import Iterator
from hashlib import sha256
from ipaddress import ip_address
from urllib.parse import unquote_plus

from starlette.exceptions import HTTPException
from starlette.requests import Request

# These hold nothing of the user's. The page must load in order to ask for the key.
PUBLIC_PATHS = re.compile(r"/(?:page/[\w.-]+|health|docs|openapi\.json)?")
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
KEY_NAMES = ("auth_key", "key")  # in an address: DeepL's and Apertium's


def is_loopback(host: str) -> bool:
    """Whether a name or address is this machine's own, whatever a name server may say."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def check_site(request: Request, has_key: bool) -> None:
    """Refuse a request that a browser makes for another site's page."""
    headers = request.headers
    host = headers.get("host", "").lower()
    # By DNS rebinding, a site makes its own name point here. That does not get it the key.
    if not (has_key or is_loopback(re.sub(r":\d+\Z", "", host).strip("[]"))):
        raise HTTPException(403, "without a key, this server answers only as localhost or 127.0.0.1")
    if _is_public(request) and headers.get("sec-fetch-dest", "document") == "document":
        return  # anyone may link to the page
    if site := headers.get("sec-fetch-site"):
        is_own = site in ("same-origin", "none")
    else:  # an older browser, or no browser
        source = headers.get("origin", headers.get("referer"))
        is_own = source is None or source.lower().split("/")[2:3] == [host]
    if not is_own:
        raise HTTPException(403, "other sites' pages may not call this server")


def check_key(request: Request, key: str | None, body: bytes = b"") -> None:
    if key is None or _is_public(request):
        return
    # Digests are of one length, so the time of the comparison does not even show the key's length.
    wanted = sha256(key.encode()).digest()
    if any(hmac.compare_digest(sha256(x.encode()).digest(), wanted) for x in _offered_keys(request, body)):
        return
    if _path(request).startswith("/api/"):
        raise HTTPException(401, "the key is missing or wrong", {"WWW-Authenticate": "Bearer"})
    raise HTTPException(403, "the key is missing or wrong")  # as DeepL answers


def _offered_keys(request: Request, body: bytes) -> Iterator[str]:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() in ("bearer", "deepl-auth-key"):
        yield key.strip()
    yield from (request.query_params.get(name, "") for name in KEY_NAMES)
    if field := re.search(rb"(?:\A|&)auth_key=([^&]*)", body):
        yield unquote_plus(field[1].decode("latin-1"))


def _is_public(request: Request) -> bool:
    return request.method in ("GET", "HEAD") and bool(PUBLIC_PATHS.fullmatch(_path(request)))


def _path(request: Request) -> str:
    """The path that is routed. `request.url` is built with the Host header, which the client chooses."""
    return request.scope["path"]
