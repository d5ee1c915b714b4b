"""How much a GPU can take."""

import torch

USABLE_SHARE = 0.5  # of the free memory; the rest is for the encoder and for longer sentences than usual
LARGEST_BATCH = 10_000  # hypotheses, which fill any GPU


def batch_size(device: torch.device, bytes_per_hypothesis: int) -> int:
    """How many hypotheses of usual length fit into the memory that is free now."""
    free, _ = torch.cuda.mem_get_info(device)
    return max(1, min(LARGEST_BATCH, int(USABLE_SHARE * free / bytes_per_hypothesis)))
