#!/usr/bin/env bash
# Installs Husky, whose hooks must run in worktrees, under $TOOLS/husky.
set -euo pipefail
package=husky@9.1.7

mkdir -p "$TOOLS/bin" "$TOOLS/husky"
cd "$TOOLS/husky"
[ "$(cat .specs 2>/dev/null)" != "$package" ] || exit 0
npm install --prefix . --ignore-scripts --no-save --no-package-lock --no-audit --no-fund --loglevel error "$package"
ln -sf ../husky/node_modules/.bin/husky ../bin/
echo "$package" >.specs
