#!/bin/sh
# backup.sh FOLDER: copies MIR_HOME and, if DATABASE_URL is set, the database into a new folder. Stop MIR first.
set -eu
: "${MIR_HOME:?set MIR_HOME}" "${1:?name a new folder for the backup}"
umask 077

mkdir "$1"
if [ -n "${DATABASE_URL:-}" ]; then
    pg_dump --format=custom --file="$1/database.dump" "$DATABASE_URL"
fi
# Named last, so that a backup that broke off is never taken for a whole one.
tar -czf "$1/partial" -C "$MIR_HOME" .
mv "$1/partial" "$1/home.tar.gz"
