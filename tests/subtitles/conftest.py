from translate_helpers import sources, translator  # noqa: F401
