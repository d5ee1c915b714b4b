"""The criteria that fairseq registers."""
