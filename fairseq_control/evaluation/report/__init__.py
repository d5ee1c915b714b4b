"""The report's page and charts. The sections say what these show."""
