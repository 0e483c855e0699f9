#!/bin/sh
# The image's entry point: `streamscore`, on the kernels that were compiled when it was built.
set -eu
home=$(dirname "$0")

# The image runs on other processors than the one that built it, so compile for a baseline.
case $(uname -m) in
x86_64) baseline=x86-64-v3 ;;
*) baseline=generic ;;
esac
export NUMBA_CPU_NAME="${NUMBA_CPU_NAME:-$baseline}" NUMBA_CPU_FEATURES=""

# numba reads a cache only if it could also write to it, and the image may be read-only.
export NUMBA_CACHE_DIR="${TMPDIR:-/tmp}/streamscore-kernels"
mkdir -p "$NUMBA_CACHE_DIR"
cp -R "$home/kernels/." "$NUMBA_CACHE_DIR"

exec "$home/bin/streamscore" "$@"
