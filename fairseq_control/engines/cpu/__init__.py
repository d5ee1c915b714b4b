"""The Transformer on ONNX Runtime: the fast backend for CPUs, which starts without torch or fairseq."""
