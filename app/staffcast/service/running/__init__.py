"""Running the live models off the event loop."""
