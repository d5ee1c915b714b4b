"""The fast backend for CPUs. It runs every family of Transformer, and imports neither torch nor fairseq.

A loader describes a model and names its weights, `conversion` packs them, `transformer` computes with them
by calling the `kernels`, and `backend` serves the search.
"""
