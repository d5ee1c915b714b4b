"""File formats, each of which turns a file into segments and results into a file."""
