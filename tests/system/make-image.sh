#!/usr/bin/env bash
# Usage: make-image.sh NAME DISTRIBUTION.tar.gz
# Imports an image laid out like Pulsar's official one: user 10000 of group 0, /pulsar/lib,
# /pulsar/conf, and a JDK in /opt/jvm. Only that user and group can read /pulsar.
set -euo pipefail
name=$1
distribution=$2

engine() { curl -fsS --max-time 300 --unix-socket "${DOCKER_HOST#unix://}" "${@:2}" "http://localhost/$1"; }
engine "images/$name/json" &>/dev/null && exit

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
jdk=$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")
mkdir -p "$root"/{pulsar,opt/jvm}
mkdir -m 1777 "$root/tmp"
tar -xzf "$distribution" -C "$root/pulsar" --strip-components=1 --wildcards '*/lib/*.jar' '*/conf'
find -L "$jdk"/{bin,lib,conf,release} -type f ! -name src.zip -printf '%p\n' | sed "s|^$jdk/||" |
    tar -ch -C "$jdk" -T - | tar -x -C "$root/opt/jvm"
LD_PRELOAD="libstdc++.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libz.so.1" ldd "$jdk/bin/java" |
    grep -o '/[^ ]*' | grep -v "^$jdk/" | xargs cp -L --parents -t "$root"
chmod 755 "$root"
chmod -R a+rX "$root"/*
chmod -R o= "$root/pulsar"

tar -c -C "$root" --owner=10000 --group=0 --numeric-owner . |
    engine "images/create?fromSrc=-&repo=$name&changes=USER+10000&changes=ENV+PATH=/opt/jvm/bin" \
        -X POST -T - -H 'Content-Type: application/x-tar' >/dev/null
engine "images/$name/json" >/dev/null
