"""The sections of the report. Each module but `base` defines one subclass of `base.Section`."""
