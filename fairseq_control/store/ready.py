"""The models that come with the package. Each is a model folder whose base model is on the Hub."""

from pathlib import Path

from data_prep.common.manifest import MODEL_FILE

READY = Path(__file__).parents[1] / "ready"


def ready_names() -> list[str]:
    return sorted(file.parent.name for file in READY.glob(f"*/{MODEL_FILE}"))


def model_path(name: Path) -> Path:
    """The folder of the ready model of this name, unless the name is that of a user's own model."""
    is_ready = str(name).lower() in ready_names() and not (name / MODEL_FILE).exists()
    return READY / str(name).lower() if is_ready else name
