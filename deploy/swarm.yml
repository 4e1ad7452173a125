# One run across the hosts of a Docker Swarm. docs/hosts.md has the commands.
#
# No port is published, since Swarm would open it on every interface. A container attached to the
# stack's network finds the metrics at coordinator:9464.
version: "3.8"

x-motewatch: &motewatch
  image: ${MOTEWATCH_IMAGE:-motewatch}
  user: ${MOTEWATCH_UID:-1000}:${MOTEWATCH_GID:-1000}
  cap_drop: [ALL]
  read_only: true
  init: true
  # A large run needs more than the default 10 s to write its results so far.
  stop_grace_period: 2m
  secrets:
    - source: credentials
      uid: "${MOTEWATCH_UID:-1000}"
      mode: 0400

x-once: &once
  restart_policy: {condition: none}
  # Workers call each other at the addresses that the coordinator sees, which a virtual IP would hide.
  endpoint_mode: dnsrr

services:
  coordinator:
    <<: *motewatch
    entrypoint: [coordinate.sh]
    command: >-
      "${MOTEWATCH_SCENARIO:-demo}" --workers ${MOTEWATCH_WORKERS:-2} ${MOTEWATCH_OPTIONS:-}
    volumes:
      - ${MOTEWATCH_RESULTS:-../results}:/work/results
      - ${MOTEWATCH_TOPOLOGIES:-../topologies}:/work/topologies:ro
    deploy:
      <<: *once
      placement:
        constraints: ["${MOTEWATCH_PLACEMENT:-node.role==manager}"]

  worker:
    <<: *motewatch
    command: worker coordinator:7700 --credentials /run/secrets/credentials --listen 9464 ${MOTEWATCH_WORKER_OPTIONS:-}
    deploy:
      <<: *once
      replicas: ${MOTEWATCH_WORKERS:-2}

networks:
  default:
    attachable: true

secrets:
  credentials:
    file: ${MOTEWATCH_CREDENTIALS:?name the file that motewatch credentials made}
