"""Data generators and oracles that the test suites share."""
