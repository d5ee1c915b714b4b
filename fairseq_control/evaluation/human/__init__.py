"""Blind comparison of two systems by human raters, who fill in spreadsheets."""
