#!/usr/bin/env bash
# Gradescope runs this once, to build its image. The image's own Python may be too old.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
[ -d "$here/code" ] || here=$here/source

apt-get update
apt-get install -y python3-pip libseccomp2
python3 -m pip install --target "$here/uv" uv
"$here/uv/bin/uv" venv --python {{ python }} "$here/venv"
"$here/uv/bin/uv" pip install --python "$here/venv" --compile-bytecode -r "$here/requirements.txt"
