# Keeps the decision log and the keys in PostgreSQL. Needs POSTGRES_PASSWORD in .env.
#
#   docker compose -f docker-compose.yml -f deploy/compose.postgres.yml up
services:
  staffcast:
    command: [serve] # the demo would ignore the database
    environment:
      STAFFCAST_DATABASE_URL: postgresql://staffcast@postgres/staffcast
      # Outside the URL, so that it needs no escaping.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?add a long random one to .env}
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    # A full error message can quote the row that caused it.
    command: [postgres, -c, log_error_verbosity=terse]
    user: postgres
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      POSTGRES_USER: staffcast
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database answers on the socket too.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=staffcast]
      interval: 5s
      start_period: 60s
    restart: unless-stopped
    logging: { driver: local }

volumes:
  postgres:
