#!/bin/sh
# Install streamscore into the folder $1, with its kernels compiled, as the image does.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)

python3 -m venv "$1"
"$1/bin/pip" install --quiet --no-cache-dir "$source[avro,protobuf,kafka-python]"
"$1/bin/pip" uninstall --quiet --yes pip
find "$1/lib" -type d -name tests -path '*/site-packages/s*' -prune -exec rm -r {} +
install "$source/docker/start.sh" "$1/start"

# The demo trains and serves, so it compiles all that those need.
mkdir "$1/kernels"
scratch=$(mktemp -d)
(cd "$scratch" && TMPDIR=$scratch "$1/start" demo --seconds 2 >/dev/null)
cp -R "$scratch/streamscore-kernels/." "$1/kernels"
chmod -R a+rX "$1/kernels"
rm -r "$scratch"
