#!/usr/bin/env bash
# Opens, zooms and searches a flame graph of a million nodes in Chromium, beside jfrconv's page.
set -euo pipefail
cd "$(dirname "$0")/../.."
node tests/bench/page.js "${NODES:-1000000}"
