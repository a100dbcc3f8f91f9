"""HTTP plumbing: keys, bodies, errors and the OpenAPI document."""
