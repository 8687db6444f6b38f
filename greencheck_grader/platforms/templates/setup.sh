#!/bin/bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
umask 022
cd "${AUTOGRADER:-/autograder}"
chmod 700 source

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends git python3 python3-venv ca-certificates curl @apt@

node=@node@
if [ -n "$node" ] && [[ "$(node --version 2>/dev/null)" != "${node%%.*}".* ]]; then
  machine=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  curl -fsSL "${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/$node/node-$node-linux-$machine.tar.gz" |
    tar -xz --no-same-owner --strip-components=1 -C /usr/local
fi

getent passwd @uid@ || useradd --uid @uid@ --user-group --no-create-home greencheck
python3 -m venv venv
venv/bin/pip install source/@wheel@ @pip@

# A lab that does not work on this image fails the build, before any student meets it.
PATH="$PWD/venv/bin:$PATH" greencheck-grade bundle run gradescope-check source/lab.json
