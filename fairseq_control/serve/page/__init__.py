"""The page at the server's root. Its files hold nothing private, so they are served without a key."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

# Not left to `mimetypes`: on Windows it may call a script plain text, which a browser refuses to run.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
FILES = {path.name: path for path in Path(__file__).parent.iterdir() if path.suffix in MEDIA_TYPES}
POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # with the next, no script can turn a string into markup
    "trusted-types 'none'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # so that an upgrade never mixes old and new scripts
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def page() -> Response:
    return await page_file("index.html")


@router.get("/page/{name}")
async def page_file(name: str) -> Response:
    if not (path := FILES.get(name)):
        raise HTTPException(404, "the page has no such file")
    return Response(path.read_bytes(), headers=HEADERS, media_type=MEDIA_TYPES[path.suffix])
