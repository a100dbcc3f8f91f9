"""How much one request may bring, and how much work a worker may hold."""

MIB = 2**20

RECORD_BYTES = 1 * MIB
BULK_BYTES = 32 * MIB
ROWS = 100_000
JSON_VALUES = 4_000_000
JSON_CONTAINERS = 500_000

# For a body to arrive, and for a caller to take each part of an answer.
BODY_SECONDS = 60
# Longer than proxies keep an idle connection, or they reuse one that is closing and answer 502.
KEEP_ALIVE_SECONDS = 75
SHUTDOWN_SECONDS = 60

# Bodies over LIGHT_BYTES count against HELD_BYTES. When that runs out, an upload that has sent
# less than LIGHT_BYTES in STALL_SECONDS makes way.
LIGHT_BYTES = 64 * 1024
HELD_BYTES = 64 * MIB
STALL_SECONDS = 2

# A job within all of these never waits for a big one.
SMALL_JOB_BYTES = 256 * 1024
SMALL_JOB_ROWS = 1000
SMALL_JOB_CELLS = 50_000
SMALL_JOB_UNPACKED_BYTES = 2 * MIB

OPEN_SMALL_JOBS = 8
OPEN_BIG_JOB_BYTES = 320 * MIB  # estimated, of what they have read

WAITING_RECORDS = 1024
WAITING_SMALL_JOBS = 256
WAITING_BIG_JOBS = 128

# An answer is sent whole up to this size, so that its status tells whether it all succeeded.
BUFFERED_BYTES = 8 * MIB
