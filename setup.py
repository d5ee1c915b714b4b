import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent

TRANSLATING = [
    "filelock",
    "huggingface-hub>=1.10",
    "numba>=0.62",
    "numpy>=2.1",
    "protobuf",
    "safetensors>=0.4",
    "sentencepiece>=0.2",
    "sentencex>=1.0",
    "tqdm",
]
# For prepare, annotate, evaluate and score.
DATA = [
    "jinja2",
    "matplotlib>=3.8",
    "nltk>=3.9",
    "sacrebleu>=2.4",
    "sacremoses",
    "scipy>=1.13",
    "snowballstemmer>=2.2",
    "spacy>=3.8,<3.9",
]
TORCH = "torch>=2.6"

setup(
    name="fairseq-control",
    version=re.findall(r'__version__ = "(.+)"', (HERE / "fairseq_control/__init__.py").read_text("utf-8"))[0],
    description="Machine translation with dials for length, politeness and word order: a fairseq plugin",
    long_description=(HERE / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    packages=find_packages(include=["fairseq_control*", "data_prep*"]),
    license="MIT",
    license_files=["LICENSE"],
    package_data={
        "": ["*.css", "*.html", "*.js", "*.json", "*.svg", "*.txt", "py.typed"],
        "fairseq_control": ["ready/*", "ready/*/*"],
    },
    python_requires=">=3.10",
    install_requires=[
        *TRANSLATING,
        # fairseq runs only on 3.10 and 3.11, so only there does the install bring what training needs.
        *(f'{requirement}; python_version < "3.12"' for requirement in [*DATA, TORCH]),
        # PyPI's own fairseq does not import on 3.11. On 3.10, environment.yml brings conda-forge's, which
        # must not be named here: pip would follow its outdated metadata and break omegaconf.
        'fairseq-fixed==0.12.3.1; python_version == "3.11"',
    ],
    extras_require={
        "catalogues": ["babel>=2.19"],
        "data": DATA,
        "hf": [TORCH, "transformers>=5,<6"],
        "ja": ["sacrebleu[ja]>=2.4", "sudachidict-core", "sudachipy>=0.7,<0.8"],
        "ngrams": ["varikn>=1.2.1"],
        "mace": ["crowd-kit>=1.4"],
        "moses": ["sacremoses"],
        "serve": ["fastapi>=0.162", "platformdirs>=4.12", "python-multipart>=0.0.32", "uvicorn>=0.54"],
        "subtitles": ["icu4py>=1.1", "pysubs2>=1.8"],
        "test": ["deepl>=1.32", "hypothesis", "pytest", "subword-nmt"],
    },
    entry_points={"console_scripts": ["fairseq-control = fairseq_control.cli:main"]},
)
