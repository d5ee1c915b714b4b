from serve_helpers import no_proxy, server  # noqa: F401
