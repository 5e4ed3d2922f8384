#!/usr/bin/env bash
# Puts the licence of every Debian library that a prefix's command needs beside the manual.
set -euo pipefail
command -v dpkg-query >/dev/null || exit 0
folder=$1/share/doc/photopeak/licences
mkdir -p "$folder"
# A library that is no package's, such as conda's, is passed over.
ldd "$1/bin/photopeak" | awk '/=>/ { print "*/" $1 }' | { xargs dpkg-query --search 2>/dev/null || true; } |
  cut -d: -f1 | sort -u | while read -r package; do
  copyright=/usr/share/doc/$package/copyright
  if [[ -f $copyright ]]; then cp "$copyright" "$folder/$package"; fi
done
