"""Lexical and positional differences between two texts (Niu and Carpuat, 2020)."""
