"""A loader for each family of models. Only a loader knows a family's settings and weight names."""

from fairseq_control.engines.cpu.loaders.bart import BartLoader, M2M100Loader, MarianLoader, MBartLoader
from fairseq_control.engines.cpu.loaders.base import Loader
from fairseq_control.engines.cpu.loaders.t5 import T5Loader

# By the `model_type` in a Hugging Face model's configuration.
HUGGING_FACE_LOADERS: dict[str, type[Loader]] = {
    "t5": T5Loader,
    "bart": BartLoader,
    "mbart": MBartLoader,
    "marian": MarianLoader,
    "m2m_100": M2M100Loader,
}
