# Targets: `serve` (the default) and `train`. See docs/deployment.md.

# Any Debian-like image with Python 3.11 or later and its venv module.
ARG BASE_IMAGE=python:3.11-slim

FROM ${BASE_IMAGE} AS source
RUN python3 -m venv /opt/staffcast
ENV PIP_CONSTRAINT=/source/constraints.txt
WORKDIR /source
COPY . .

FROM source AS serve-packages
ARG EXTRAS=postgres,otel
RUN --mount=type=cache,target=/root/.cache/pip /opt/staffcast/bin/pip install ".[${EXTRAS}]"

FROM source AS train-packages
RUN --mount=type=cache,target=/root/.cache/pip /opt/staffcast/bin/pip install ".[train]"

FROM ${BASE_IMAGE} AS runtime
# A new volume mounted on data/ takes this owner and mode.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp staffcast \
    && install -d /srv/staffcast/models \
    && install -d --owner=staffcast --group=staffcast --mode=700 /srv/staffcast/data
WORKDIR /srv/staffcast
# HOME is for libraries' caches, whichever user runs the container.
ENV PATH=/opt/staffcast/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1
# A number, so that Kubernetes can tell that it isn't root.
USER 10001:10001
ENTRYPOINT ["staffcast"]

FROM runtime AS train
COPY --from=train-packages /opt/staffcast /opt/staffcast
CMD ["--help"]

FROM runtime AS serve
COPY --from=serve-packages /opt/staffcast /opt/staffcast
ENV STAFFCAST_HOST=0.0.0.0
EXPOSE 8000
# http.client, unlike urllib, ignores the proxy variables that Docker passes to containers.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["python", "-c", "\
import http.client, os, sys; \
service = http.client.HTTPConnection('127.0.0.1', int(os.getenv('STAFFCAST_PORT') or 8000)); \
service.request('GET', '/health/ready'); \
sys.exit(service.getresponse().status != 200)"]
CMD ["serve"]
