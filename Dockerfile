# See docs/deployment.md.

FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates chromium curl fonts-liberation fonts-noto-cjk fonts-noto-color-emoji tini xvfb \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 gateway \
    && install -d -o gateway -m 700 /data \
    && install -d -m 1777 /tmp/.X11-unix
COPY --from=build /usr/local/bin/airbnb-gateway /usr/local/bin/
COPY deploy/with-display /usr/local/bin/

USER gateway
ENV AIRBNB_GATEWAY_DATA_DIR=/data AIRBNB_GATEWAY_LISTEN=0.0.0.0:3201
# Nobody sees this screen, so `account login` points to the live view instead of opening a window on it.
ENV DISPLAY=:99 AIRBNB_GATEWAY_VIRTUAL_DISPLAY=:99
VOLUME /data
EXPOSE 3201
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:3201/health"]
ENTRYPOINT ["tini", "--", "with-display", "airbnb-gateway"]
CMD ["serve"]
