# A paced run on several workers, with Prometheus and a Grafana dashboard at http://127.0.0.1:3000.
#
#   docker compose up
#   MOTEWATCH_SCENARIO=sinkhole MOTEWATCH_WORKERS=3 docker compose up
#
# docs/service.md lists the variables.

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-motewatch: &motewatch
  <<: *confined
  image: ${MOTEWATCH_IMAGE:-motewatch}
  user: ${MOTEWATCH_UID:-1000}:${MOTEWATCH_GID:-1000}
  read_only: true
  init: true
  # A large run needs more than the default 10 s to write its results so far.
  stop_grace_period: 2m

services:
  coordinator:
    <<: *motewatch
    build:
      context: .
      # Unless these are set, the Dockerfile names the official images.
      args: [RUST_IMAGE, BASE_IMAGE]
    pull_policy: build
    entrypoint: [coordinate.sh]
    command: >-
      "${MOTEWATCH_SCENARIO:-demo}" --workers ${MOTEWATCH_WORKERS:-2} --pace ${MOTEWATCH_PACE:-3}
      ${MOTEWATCH_OPTIONS:-}
    ports: ["127.0.0.1:${MOTEWATCH_PORT:-9464}:9464"]
    volumes:
      - ${MOTEWATCH_RESULTS:-./results}:/work/results
      - ${MOTEWATCH_TOPOLOGIES:-./topologies}:/work/topologies:ro
      - credentials:/credentials

  worker:
    <<: *motewatch
    pull_policy: never
    command: worker coordinator:7700 --credentials /credentials/run.pem --listen 9464 ${MOTEWATCH_WORKER_OPTIONS:-}
    deploy:
      replicas: ${MOTEWATCH_WORKERS:-2}
    volumes: ["credentials:/credentials:ro"]
    depends_on:
      # By then it has made the credentials.
      coordinator: {condition: service_healthy}

  prometheus:
    <<: *confined
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    user: nobody
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 3s
      start_period: 1m

  grafana:
    <<: *confined
    image: ${GRAFANA_IMAGE:-grafana/grafana:12.1.0}
    user: "472"
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    environment:
      # There are no accounts, and so no password: anyone on this machine may look, and nobody edit.
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/motewatch.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 3s
      start_period: 2m

volumes:
  credentials:
  prometheus:
