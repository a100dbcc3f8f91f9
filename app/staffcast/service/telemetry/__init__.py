"""Process logs, metrics and traces. None holds an employee's values."""
