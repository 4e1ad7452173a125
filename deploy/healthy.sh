#!/bin/bash
# The health check of a container whose command has `--listen` on port 9464. The image has no curl.
set -eu
exec 3<>/dev/tcp/127.0.0.1/9464
printf 'GET /healthz HTTP/1.0\r\n\r\n' >&3
read -r _ status _ <&3
[ "$status" = 200 ]
