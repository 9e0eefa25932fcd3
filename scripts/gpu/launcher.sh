#!/bin/sh
# Unpacks the archive beside it and runs the GPU check, with the options given. gpu:pack writes it out as check.sh.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
tar -xJf "$here/nodewise-gpu.tar.xz" --no-same-owner -C "$work"
export PATH="$work/bin:$PATH"

home=$here
if [ -f "$here/../scripts/gpu/check.mjs" ]; then
  home=$(dirname "$here")
  echo "Using the sources in $home"
  for part in @SOURCES@; do
    rm -rf "${work:?}/$part"
    cp -R "$home/$part" "$work/$part"
  done
fi

# Outside the work folder, so that the next run compiles only what has changed again.
export NODEWISE_BUILD_DIR="${NODEWISE_BUILD_DIR:-$home/build}"
mkdir -p "$NODEWISE_BUILD_DIR"
for addon in "$work"/addons/*.node; do
  # One that this system's libraries cannot load is left out, and so is built here.
  if node -e 'require(process.argv[1])' "$addon" 2>/dev/null; then cp -f "$addon" "$NODEWISE_BUILD_DIR"; fi
done

# The server's packages are not carried, so types cannot be checked.
node "$work/node_modules/typescript/bin/tsc" --project "$work" --noCheck
INIT_CWD=$PWD node "$work/scripts/gpu/check.mjs" "$@"
