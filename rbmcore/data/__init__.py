"""Datasets: the type, the catalogue, downloads and readers. Nothing here imports torch."""
