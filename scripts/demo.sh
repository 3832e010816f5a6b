# shellcheck shell=bash
# ./dev demo: the service, its web page, and a generated stream of matches to rate.

demo_usage() {
  cat <<'END'
Usage: ./dev demo [--kafka] [--port N] [--rate N]

  --kafka    Send the matches through a real local broker, not over HTTP
  --port N   Serve the page here (default: the first free port from 8080)
  --rate N   Matches a second (default 200)

Ctrl-C stops everything and deletes the demo's data.
Example: ./dev demo --kafka
END
}

# free_ports FROM COUNT prints the first of COUNT unused ports in a row.
free_ports() {
  local first=$1 offset
  for ((offset = 0; offset < $2; offset++)); do
    if grep -qs ":$(printf %04X $((first + offset))) [0:]* 0A" /proc/net/tcp /proc/net/tcp6; then
      first=$((first + offset + 1)) offset=-1
    fi
  done
  echo "$first"
}

stop_demo() {
  local running
  mapfile -t running < <(jobs -pr)
  ((${#running[@]} == 0)) || kill "${running[@]}" 2>/dev/null || true
  wait
  [[ -z $broker_port ]] || ./dev kafka stop --port "$broker_port"
  rm -rf "$state"
}

with_kafka=false port='' rate=200 broker_port=''
while (($#)); do
  case $1 in
    --kafka) with_kafka=true ;;
    --port) port=${2:?needs a number} && shift ;;
    --rate) rate=${2:?needs a number} && shift ;;
    -h | --help) demo_usage && exit ;;
    *) demo_usage >&2 && exit 2 ;;
  esac
  shift
done

build release teamskill
port=${port:-$(free_ports 8080 1)}
url=http://127.0.0.1:$port
state=$(mktemp -d)
trap stop_demo EXIT
trap exit INT TERM

stream=(build/teamskill generate --players 2000 --seed 1 --endless)
source_options=() sink_options=(--url "$url")
if $with_kafka; then
  broker_port=$(free_ports 19092 2)
  ./dev kafka start --port "$broker_port"
  source_options=(--brokers "127.0.0.1:$broker_port" --topic matches)
  sink_options=("${source_options[@]}")
  # This creates the topic. The stream repeats the match, which is then counted as a duplicate.
  build/teamskill replay - "${sink_options[@]}" --no-wait >/dev/null < <("${stream[@]}" | head -n 1)
fi

build/teamskill serve --state "$state" --listen "127.0.0.1:$port" \
  --compare trueskill --compare elo "${source_options[@]}" &
server=$!
until curl --silent --fail --noproxy '*' --output /dev/null "$url/readyz"; do
  kill -0 "$server" 2>/dev/null || fail "the service did not start"
  sleep 0.2
done

printf '\n  Open %s\n  Ctrl-C stops the demo.\n\n' "$url"
build/teamskill replay - "${sink_options[@]}" --rate "$rate" --order given --interval 10 \
  < <("${stream[@]}") &
wait -n
