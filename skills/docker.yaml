name: docker
version: 1.0.0
description: Dockerfiles, image builds, Compose and containers that do not start.
triggers: [docker, Dockerfile, podman, Containerfile, buildkit, compose.yaml, failed to solve]
prompt: |
  In a failed build, the cause is in the output of the failing step, above `failed to solve`.
  A file that COPY cannot find is outside the build context, or in .dockerignore.
  Exit 137 is a kill, often for memory; 127 is a missing program; `exec format error` is a wrong architecture or a missing `#!` line.
  Inside a container, localhost is the container: use the service's name, and listen on 0.0.0.0.
  Keep secrets out of ARG, ENV and layers. Say so when a command deletes volumes, and do not offer `--privileged` as a fix.
tools:
  denied:
    - bash: ["docker push*", "docker system prune*", "docker volume rm*", "docker volume prune*", "podman push*"]
