"""What it takes to run fairseq, which is archived."""
