"""The learned annotators that come with the package. NOTICE.txt credits their data."""
