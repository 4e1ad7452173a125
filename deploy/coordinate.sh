#!/bin/sh
# The coordinator's container: coordinate.sh SCENARIO [options of `motewatch run`]
set -eu

if [ ! -w results ]; then
    owner=$(stat --format 'MOTEWATCH_UID=%u MOTEWATCH_GID=%g' results)
    echo "error: user $(id -u) cannot write to the results folder; to run as its owner, set $owner" >&2
    [ "$(stat --format %u results)" != 0 ] ||
        echo "Docker makes a missing folder as root's: it is better to make it yourself, or chown it" >&2
    exit 2
fi

scenario=$1
shift
if [ -f "topologies/$scenario" ]; then
    scenario=topologies/$scenario
fi

# Swarm brings a secret. Under Compose each start has new credentials, in a volume that the workers share.
credentials=/run/secrets/credentials
if [ ! -e "$credentials" ]; then
    credentials=/credentials/run.pem
    rm -f "$credentials"
    motewatch credentials "$credentials" >/dev/null
fi

exec motewatch run "$scenario" --accept 0.0.0.0:7700 --credentials "$credentials" --listen 0.0.0.0:9464 "$@"
