"""What a dated model needs for forecasting, and its back-test."""
