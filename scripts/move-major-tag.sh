#!/bin/sh
# Points v1 at the release v1.2.3, which is checked out, unless a later v1 exists.
set -eu
release=$1
version=$(node --print "require('./package.json').version")
if [ "$release" != "v$version" ]; then
  echo "The tag $release does not match the version in package.json, $version." >&2
  exit 1
fi
major=${release%%.*}
latest=$(git tag --list "$major.*" --sort=-version:refname | grep -v -- - | head -n 1)
if [ "$latest" = "$release" ]; then
  git push --force origin "HEAD:refs/tags/$major"
else
  echo "$major stays, since $latest is later."
fi
