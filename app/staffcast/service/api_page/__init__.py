"""The OpenAPI document for the live models, and the page that shows it."""
