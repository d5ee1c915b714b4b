"""From subwords and requests to translations. Only the modules with torch in their name import it."""
