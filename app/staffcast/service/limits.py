"""How much one request may bring, and how much work a worker may hold."""

MIB = 2**20

RECORD_BYTES = 1 * MIB
BULK_BYTES = 32 * MIB
ROWS = 100_000
ROWS_WITH_REASONS = 20_000
JSON_VALUES = 4_000_000
JSON_CONTAINERS = 500_000
BODY_SECONDS = 60

# Bodies up to this size are light: they skip the queue of big batches and the memory budget.
LIGHT_BYTES = 64 * 1024

HELD_BYTES = 64 * MIB
WAITING_RECORDS = 1024
WAITING_LIGHT_JOBS = 256
WAITING_BULK_JOBS = 128

# Longer than proxies keep an idle connection, or they reuse one that is closing and answer 502.
KEEP_ALIVE_SECONDS = 75
SHUTDOWN_SECONDS = 60
