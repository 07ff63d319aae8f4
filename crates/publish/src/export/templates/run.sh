#!/usr/bin/env bash
# @CANARY@
exec python3 "$(dirname -- "${BASH_SOURCE[0]}")/@SCRIPT@"
