# `docker compose up` serves the demo at http://127.0.0.1:8000. To serve ./models behind a key:
#
#   (umask 077; printf 'STAFFCAST_COMMAND=serve\nSTAFFCAST_API_KEY=%s\n' "$(openssl rand -hex 32)" >> .env)
#
# See docs/deployment.md.
name: staffcast

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-one-off: &one-off
  <<: *confined
  profiles: [tools]
  user: ${HOST_USER:-1000:1000} # the owner of ./models
  network_mode: none

services:
  staffcast:
    <<: *confined
    build: { context: ., target: serve }
    command: ["${STAFFCAST_COMMAND:-demo}", --host, 0.0.0.0]
    ports: ["127.0.0.1:${STAFFCAST_PORT:-8000}:8000"]
    environment:
      # Those without a value come from .env or the shell, if set there.
      STAFFCAST_API_KEY:
      STAFFCAST_DATABASE_URL:
      STAFFCAST_RETENTION_DAYS:
      STAFFCAST_WORKERS:
      STAFFCAST_ROOT_PATH:
      STAFFCAST_ACCESS_LOG:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      OTEL_SERVICE_NAME:
      SQLITE_TMPDIR: /srv/staffcast/data # a vacuum copies the whole log, and /tmp is memory
    volumes:
      - ./models:/srv/staffcast/models:ro
      - log:/srv/staffcast/data
    restart: unless-stopped
    stop_grace_period: 70s # accepted requests get 60 s to finish
    logging: { driver: local } # rotates, unlike the default

  # docker compose run --rm train attrition data/staff.csv --target left
  train:
    <<: *one-off
    build: { context: ., target: train }
    entrypoint: [staffcast, train]
    volumes:
      - ./models:/srv/staffcast/models
      - ./data:/srv/staffcast/data

  # docker compose run --rm models promote attrition 2
  models:
    <<: *one-off
    build: { context: ., target: serve }
    entrypoint: [staffcast, models]
    healthcheck: { disable: true }
    volumes:
      - ./models:/srv/staffcast/models

volumes:
  log:
