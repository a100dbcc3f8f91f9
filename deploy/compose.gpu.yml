# Serves on one NVIDIA GPU. The host needs the NVIDIA Container Toolkit and a driver for CUDA 13.
#
#   docker compose -f docker-compose.yml -f deploy/compose.gpu.yml up --build
services:
  staffcast:
    image: staffcast-gpu # its own name, or `up` would reuse the image without CUDA
    pull_policy: build
    build:
      args:
        EXTRAS: postgres,otel,cuda
    environment:
      STAFFCAST_DEVICE: cuda # refuses to start unless the performance model really runs there
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }
