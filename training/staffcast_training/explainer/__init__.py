"""explainer.onnx: a small network that gives a model's Shapley values in one pass."""
