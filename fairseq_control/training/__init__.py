"""What makes `fairseq-train` fast. Each piece gives the result of the plain one that it replaces."""
