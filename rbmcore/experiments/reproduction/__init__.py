"""The papers' experiments, run again and set beside the published figures."""
