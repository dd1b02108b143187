"""Dataframes on an NVIDIA GPU or the CPU."""
