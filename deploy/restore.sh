#!/bin/sh
# restore.sh FOLDER: puts a backup into an empty MIR_HOME and an empty database. It overwrites nothing.
set -eu
: "${MIR_HOME:?set MIR_HOME}" "${1:?name the folder of the backup}"
umask 077

gzip --test "$1/home.tar.gz"
mkdir -p "$MIR_HOME"
if [ -n "$(ls -A "$MIR_HOME")" ]; then
    echo "$MIR_HOME is not empty." >&2
    exit 1
fi
if [ -e "$1/database.dump" ]; then
    pg_restore --single-transaction --no-owner --dbname="${DATABASE_URL:?set DATABASE_URL}" "$1/database.dump"
fi
tar -xzf "$1/home.tar.gz" -C "$MIR_HOME"
