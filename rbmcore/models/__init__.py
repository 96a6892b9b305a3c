"""The mathematics. Tensors in, tensors out."""
