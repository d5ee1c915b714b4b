"""What `prepare` tells the user about the data."""

from data_prep.common.attribute import Attribute
from data_prep.common.manifest import REWRITES, Manifest


def summarise(manifest: Manifest) -> str:
    pairs = manifest.splits["train"].sentences
    lines = [f"{name}: {split.sentences:,} pairs" for name, split in manifest.splits.items()]
    dropped = [f"{count:,} with {reason}" for reason, count in manifest.dropped.items()]
    lines.append(f"dropped from train: {', '.join(dropped) or 'none'}")
    lines.append(f"vocabulary: {' and '.join(f'{size:,}' for size in manifest.vocab_sizes)} subwords")
    if manifest.aligner:
        lines.append(f"aligner: {manifest.aligner}")
    for attribute in manifest.attributes:
        rewrites = manifest.splits[REWRITES].sentences if attribute.is_style else 0
        annotated = f"{(attribute.annotated - rewrites) / pairs:.1%} annotated"
        also = ", and all rewrites" if rewrites else ""
        lines.append(f"{attribute.name}: {annotated}{also}; {_spread(attribute)}")
    return "\n".join(lines)


def _spread(attribute: Attribute) -> str:
    if attribute.levels:
        counts = attribute.level_counts.items()
        return ", ".join(f"{level} {count / attribute.annotated:.1%}" for level, count in counts)
    return "percentiles " + ", ".join(f"{p}: {attribute.percentiles[p]:.3g}" for p in (1, 10, 50, 90, 99))
