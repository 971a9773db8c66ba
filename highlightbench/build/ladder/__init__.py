"""Builds the `ladder` config: tables in which one dial of difficulty turns at a time."""
