"""What to tell a user whose command needs a library that is not installed."""

import sys

# For each extra of the package, the top-level modules that it brings.
EXTRAS = {
    "moses": ("sacremoses",),
    "hf": ("torch", "transformers", "tokenizers"),
    "data": (
        "jinja2",
        "matplotlib",
        "nltk",
        "sacrebleu",
        "sacremoses",
        "scipy",
        "snowballstemmer",
        "spacy",
    ),
    "catalogues": ("babel",),
    "ja": ("sudachipy", "sudachidict_core", "MeCab", "ipadic"),
    "mace": ("crowdkit", "pandas"),
    "ngrams": ("varikn",),
    "serve": ("fastapi", "starlette", "pydantic", "platformdirs", "python_multipart", "uvicorn"),
    "subtitles": ("icu4py", "pysubs2"),
}
FAIRSEQ_MODULES = ("fairseq", "fairseq_cli", "omegaconf", "hydra")


def installation_advice(module: str) -> str | None:
    """How to get a missing module, or None if it is not one of the optional libraries."""
    library = module.partition(".")[0]
    if library in FAIRSEQ_MODULES:
        if sys.version_info >= (3, 12):
            return "this needs fairseq, which runs only on Python 3.10 or 3.11; install fairseq-control there"
        return "this needs fairseq, which is not installed; the README says how to install it"
    for extra, libraries in EXTRAS.items():
        if library in libraries:
            advice = f'this needs {library}, which is not installed: pip install ".[{extra}]"'
            if library == "torch" and sys.version_info >= (3, 12):
                advice += ". Training and fairseq's checkpoints also need fairseq, and so Python 3.10 or 3.11"
            return advice
    return None
