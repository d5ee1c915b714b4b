"""What the other packages share: errors, files, text, subwords and the data folder's format."""
