# The one program that is both coordinator and worker. docs/service.md says how to run it.
ARG RUST_IMAGE=rust:1.95-slim-trixie
ARG BASE_IMAGE=debian:trixie-slim

FROM ${RUST_IMAGE} AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY crates crates
COPY topologies topologies
# The build's leftovers would be a gigabyte of layer.
RUN cargo build --release --locked --bin motewatch \
    && mv target/release/motewatch /motewatch && rm -r target

FROM ${BASE_IMAGE}
COPY --from=build /motewatch /usr/local/bin/
COPY deploy/coordinate.sh deploy/healthy.sh /usr/local/bin/
# A volume mounted at /credentials takes this mode, so the containers can run as any user.
RUN chmod 755 /usr/local/bin/* && install -d -m 777 /credentials && install -d /work
WORKDIR /work
USER 1000:1000
HEALTHCHECK --interval=3s --timeout=3s --start-period=2m CMD ["healthy.sh"]
ENTRYPOINT ["motewatch"]
CMD ["--help"]
