# A server by default, and a worker with the command `worker`. docs/fleet.md says how far this file is tested.
FROM python:3.11-slim-bookworm AS build

WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY src ./src
RUN python -m venv /opt/siteproof \
    && /opt/siteproof/bin/pip install --no-cache-dir ".[fleet,browser]"

FROM python:3.11-slim-bookworm

# No versions, since Debian withdraws a Chromium when it has a security update. tini reaps what a browser leaves behind.
# Noto lets a PDF show titles in any script.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium-headless-shell tini \
        fonts-dejavu-core fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home siteproof \
    && install -d -o siteproof -g siteproof /data /storage
COPY --from=build /opt/siteproof /opt/siteproof

ENV PATH=/opt/siteproof/bin:$PATH \
    SITEPROOF_DATA_DIR=/data \
    SITEPROOF_HOST=0.0.0.0 \
    SITEPROOF_PORT=8400
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8400

HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['SITEPROOF_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]

ENTRYPOINT ["tini", "--", "siteproof"]
CMD ["serve"]
