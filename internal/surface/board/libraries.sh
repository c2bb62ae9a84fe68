#!/bin/sh
# Copies the page's libraries from npm into assets/lib. To update one, change its version and run this.
set -eu
lib=$(cd "$(dirname "$0")" && pwd)/assets/lib
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
for package in preact@10.29.8 htm@3.1.1; do
  name=${package%@*}
  mkdir -p "$name" "$lib"
  tar -xzf "$(npm pack --silent "$package")" -C "$name" --strip-components 1
  cp "$name/LICENSE" "$lib/LICENSE.$name"
done
# A browser cannot import a package by name without an inline script, which the content policy forbids.
copy() { sed -e 's|from"preact"|from"./preact.js"|' -e '/^\/\/# sourceMappingURL/d' "$1" >"$lib/$2"; }
copy preact/dist/preact.module.js preact.js
copy preact/hooks/dist/hooks.module.js hooks.js
copy htm/dist/htm.module.js htm.js
