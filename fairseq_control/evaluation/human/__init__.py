"""Blind comparison of two systems by people: sheets out, answers in, and who won."""
