"""Measuring attributes on sentence pairs."""
