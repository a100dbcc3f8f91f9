"""What each part of the two papers' methods earns."""
