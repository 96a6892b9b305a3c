"""The Predict page: a model file answers new rows."""
