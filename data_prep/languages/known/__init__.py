"""One file for each language, named by its code, that defines `LANGUAGE`."""
