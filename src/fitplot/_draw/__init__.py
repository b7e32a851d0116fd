"""Drawing with matplotlib, for every kind of figure. It knows nothing of models."""
