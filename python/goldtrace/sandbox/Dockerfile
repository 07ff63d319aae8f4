# The agent's container. Inspect gives it no network, and copies in only the instance's documents.
FROM python:3.13-slim-trixie

RUN apt-get update \
    && apt-get install -y --no-install-recommends poppler-utils tesseract-ocr \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir numpy scipy

WORKDIR /app
