"""One learner a family of methods: its model, its update, and what there is to measure on it."""
