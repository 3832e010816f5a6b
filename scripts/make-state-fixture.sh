#!/usr/bin/env bash
# Writes tests/fixtures/state/NAME: a small state folder with every kind of journal entry, and what
# it must still yield. Add one for each release that changes a stored format, and keep the old ones.
#
# Usage: scripts/make-state-fixture.sh NAME MODEL [PORT]
set -euo pipefail
cd "$(dirname "$0")/.."
folder=tests/fixtures/state/$1
url=http://127.0.0.1:${3:-18080}
teamskill=build/teamskill
admin() { "$teamskill" admin "$@" --url "$url"; }

rm -rf "$folder"
mkdir -p "$folder"
echo "$2" >"$folder/model"
"$teamskill" serve --model "$2" --state "$folder" --listen "${url#http://}" &
service=$!
trap 'kill "$service"; wait "$service"' EXIT
until admin export >/dev/null 2>&1; do
  kill -0 "$service"
  sleep 0.1
done

history=$("$teamskill" generate --matches 30 --players 24 --team-size 2 --seed 1)
id_on_line() { sed -n "$1"'s/^{"id":"\([^"]*\)".*/\1/p' <<<"$history"; }
printf 'player,mu,sigma\nveteran,31,2\nforgotten,20,3\n' | admin import -
head -n 20 <<<"$history" | "$teamskill" replay - --url "$url"
admin void "$(id_on_line 3)" not-yet-played --reason 'a cheater'
admin correct - <<END
{"id":"$(id_on_line 5)","teams":[{"players":["veteran"],"rank":1},{"players":["rookie"],"rank":2}]}
END
admin season one
admin erase forgotten
tail -n 10 <<<"$history" | "$teamskill" replay - --url "$url"

admin export -o "$folder/players.jsonl"
admin export --season one -o "$folder/season.jsonl"
admin export --full -o "$folder/full.jsonl"
