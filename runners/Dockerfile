# spawnlab runs in any image that has Python 3.6+. Start from this one when your code needs system libraries:
#   docker build -t my-lab --build-arg PACKAGES=libgomp1 runners
#   spawnlab check --on docker:my-lab --with . -- python train.py
ARG BASE=python:3.14-slim
FROM ${BASE}
ARG PACKAGES=""
RUN if [ -n "$PACKAGES" ]; then \
      apt-get update && apt-get install -y --no-install-recommends $PACKAGES && rm -rf /var/lib/apt/lists/*; \
    fi
RUN useradd --create-home lab
USER lab
