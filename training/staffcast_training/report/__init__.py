"""report.html: the model card."""
