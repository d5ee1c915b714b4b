"""The command `prepare`: from raw parallel text to an annotated data folder."""
