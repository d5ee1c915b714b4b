"""The plugin's parts of `fairseq-train`: criteria, datasets, optimisers and style inference."""
