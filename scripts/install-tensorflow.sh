#!/usr/bin/env bash
# Installs @tensorflow/tfjs-node-gpu into .tensorflow/, which `npm ci` leaves alone. For Linux x86-64.
#   scripts/install-tensorflow.sh        libtensorflow's CPU build, from conda-forge; needs micromamba and a C++ compiler
#   scripts/install-tensorflow.sh --gpu  its GPU build, which the package's own install script downloads
set -euo pipefail
cd "$(dirname "$0")/.."

fail() { echo "$1" >&2 && exit 1; }
mode=${1:-}
[[ $# -le 1 && $mode =~ ^(--gpu)?$ ]] || fail "Usage: scripts/install-tensorflow.sh [--gpu]"
[ -d node_modules/node-api-headers ] || fail 'The dependencies are not installed. Run "npm run build" first.'

folder=$PWD/.tensorflow
package=$folder/node_modules/@tensorflow/tfjs-node-gpu
version=$(node -p 'require("./package.json").peerDependencies["@tensorflow/tfjs-node-gpu"]')
stamp="$version $mode $(cksum <scripts/install-tensorflow.sh)"
[ "$(cat "$folder/installed" 2>/dev/null)" != "$stamp" ] || exit 0

install_package() {
  echo "Installing tfjs-node-gpu $version…" >&2
  rm -rf "$folder"
  mkdir "$folder"
  echo '{ "private": true }' >"$folder/package.json"
  npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error "@tensorflow/tfjs-node-gpu@$version"
  # Without copies of its own, the package finds ours in the folder above.
  rm -r "$folder"/node_modules/@tensorflow/tfjs-{core,backend-cpu}
}

if [ "$mode" = --gpu ]; then
  install_package
  (cd "$package" && npm run install)
else
  compiler=${CXX:-c++}
  command -v micromamba >/dev/null || fail "micromamba was not found. Install it, or download the library with --gpu."
  command -v "$compiler" >/dev/null || fail "$compiler was not found. Install a C++ compiler, or set CXX."
  install_package
  # 2.8 is near the 2.9.1 that the package downloads. Node has loaded the system's libstdc++ before the binding is
  # opened, so everything here must be content with GCC 12's; libtensorflow 2.19 would need a newer one preloaded.
  micromamba create --yes --quiet --prefix "$package/deps" --override-channels --channel conda-forge \
    'libtensorflow=2.8.0=cpu*' 'libstdcxx-ng=12'
  mkdir -p "$package/lib/napi-v8"
  "$compiler" -std=c++17 -O2 -w -shared -fPIC -DNAPI_VERSION=8 -DNODE_GYP_MODULE_NAME=tfjs_binding \
    -Inode_modules/node-api-headers/include -I"$package/deps/include" "$package"/binding/tfjs_{backend,binding}.cc \
    "$package"/deps/lib/libtensorflow{,_framework}.so -Wl,-rpath,'$ORIGIN/../../deps/lib' \
    -o "$package/lib/napi-v8/tfjs_binding.node"
fi
echo "$stamp" >"$folder/installed"
