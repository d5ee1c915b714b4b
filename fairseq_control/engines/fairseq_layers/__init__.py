"""The backend on fairseq's own layers: for GPUs, for training, and for any architecture."""
