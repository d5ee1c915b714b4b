"""The report's page, charts and tables. The sections say what these show."""
