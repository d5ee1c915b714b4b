"""Hugging Face models: finding their files, and reading their tokenizers and languages from them."""
