"""The recipes' public corpora: from their archives to `train`, `valid` and `test` text."""
