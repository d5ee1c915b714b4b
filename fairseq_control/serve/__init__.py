"""The HTTP server: our own endpoints, DeepL's protocol and the page, over one scheduler."""
