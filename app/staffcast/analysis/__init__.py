"""What a model's predictions add up to, and why they are as they are."""
