"""What the teaching pages compute: lessons, one update taken apart, and probes of a trained model."""
