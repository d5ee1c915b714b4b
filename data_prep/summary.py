"""What `prepare` tells the user about the data."""

from data_prep.attribute import Attribute
from data_prep.manifest import Manifest


def summarise(manifest: Manifest) -> str:
    pairs = manifest.splits["train"].sentences
    lines = [f"{name}: {split.sentences:,} pairs" for name, split in manifest.splits.items()]
    dropped = [f"{count:,} with {reason}" for reason, count in manifest.dropped.items()]
    lines.append(f"dropped from train: {', '.join(dropped) or 'none'}")
    lines.append(f"vocabulary: {' and '.join(f'{size:,}' for size in manifest.vocab_sizes)} subwords")
    if manifest.aligner:
        lines.append(f"aligner: {manifest.aligner}")
    for attribute in manifest.attributes:
        lines.append(f"{attribute.name}: {attribute.annotated / pairs:.1%} annotated; {_spread(attribute)}")
    return "\n".join(lines)


def _spread(attribute: Attribute) -> str:
    if attribute.levels:
        counts = attribute.level_counts.items()
        return ", ".join(f"{level} {count / attribute.annotated:.1%}" for level, count in counts)
    return "percentiles " + ", ".join(f"{p}: {attribute.percentiles[p]:.3g}" for p in (1, 10, 50, 90, 99))
