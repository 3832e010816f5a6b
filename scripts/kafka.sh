# shellcheck shell=bash
# ./dev kafka: a real single-node Apache Kafka on loopback, for tests, demos and benchmarks.

kafka_usage() {
  cat <<'END'
Usage: ./dev kafka start|stop|kill [--port N] [--scram USER:PASSWORD] [--set KEY=VALUE]...

  start   Start a broker at 127.0.0.1:N (default 9092) and return when it is ready
  stop    Stop it and delete its data
  kill    Crash it and keep its data, for the next start on that port

  --scram USER:PASSWORD   Also take SCRAM-SHA-256 logins, at port N+2
  --set KEY=VALUE         Set a broker property

The controller takes port N+1. Data and log are in .cache/kafka/N. KAFKA_JVM_OPTIONS replaces
the default Java options, which favour a quick start over throughput.
Example: ./dev kafka start --port 19092
END
}

fetch_jars() {
  jars=$TEAMSKILL_CACHE/kafka-jars-$(cksum <scripts/kafka/pom.xml | cut -d' ' -f1)
  [[ ! -d $jars ]] || return 0
  echo "Fetching Apache Kafka with Maven" >&2
  mvn --quiet --batch-mode --file scripts/kafka/pom.xml validate dependency:copy-dependencies \
    -DoutputDirectory="$jars.$$" >&2 || fail "Maven could not fetch Apache Kafka"
  # Another start may have fetched them meanwhile.
  mv -T "$jars.$$" "$jars" 2>/dev/null || rm -rf "$jars.$$"
}

write_properties() {
  local listeners=PLAINTEXT://127.0.0.1:$port
  [[ -z $scram ]] || listeners+=,SASL_PLAINTEXT://127.0.0.1:$((port + 2))
  cat scripts/kafka/server.properties
  printf '%s\n' \
    "log.dirs=$home/data" \
    "listeners=$listeners,CONTROLLER://127.0.0.1:$((port + 1))" \
    "advertised.listeners=$listeners" \
    "controller.quorum.voters=1@127.0.0.1:$((port + 1))" \
    "${properties[@]}"
}

# A recorded process id may have passed to another process, so the command line must match too.
broker_is_running() {
  [[ -f $home/pid ]] && grep -qsF "$home/server.properties" "/proc/$(<"$home/pid")/cmdline"
}

kill_broker() {
  broker_is_running || return 0
  local pid
  pid=$(<"$home/pid")
  kill -KILL "$pid"
  # Its ports and file locks are free only once every thread has gone.
  while [[ $(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 2>/dev/null | wc -l) -gt 1 ]]; do
    sleep 0.05
  done
}

start_broker() {
  if broker_is_running; then
    echo "Kafka is already running at 127.0.0.1:$port"
    return
  fi
  require mvn "Java 25 and Maven 3.10"
  fetch_jars
  local java login=()
  read -ra java <<<"java ${KAFKA_JVM_OPTIONS:--Xmx1G -XX:TieredStopAtLevel=1 -XX:+UseSerialGC}"
  java+=(-Dorg.slf4j.simpleLogger.showDateTime=true -cp "$jars/*")
  [[ -z $scram ]] || login=(--add-scram "SCRAM-SHA-256=[name=${scram%%:*},password=${scram#*:}]")

  mkdir -p "$home"
  write_properties >"$home/server.properties"
  : >"$home/log"
  if [[ ! -f $home/data/meta.properties ]]; then
    "${java[@]}" kafka.tools.StorageTool format --config "$home/server.properties" "${login[@]}" \
      --cluster-id "c$(head -c 16 /dev/urandom | base64 | tr '+/' '-_' | cut -c2-22)" \
      >>"$home/log" 2>&1 || fail "Kafka refused its settings: see $home/log"
  fi
  setsid "${java[@]}" kafka.Kafka "$home/server.properties" </dev/null >>"$home/log" 2>&1 &
  local pid=$! deadline=$((SECONDS + 300))
  echo "$pid" >"$home/pid"
  until grep -q 'Kafka Server started' "$home/log"; do
    if ! kill -0 "$pid" 2>/dev/null || ((SECONDS > deadline)); then
      kill_broker
      fail "Kafka did not start: $(grep -m1 Exception "$home/log"). See $home/log"
    fi
    sleep 0.3
  done
  echo "Kafka is ready at 127.0.0.1:$port"
}

action='' port=9092 scram='' properties=()
while (($#)); do
  case $1 in
    start | stop | kill) action=$1 ;;
    --port) port=${2:-} && shift ;;
    --scram) scram=${2:?needs USER:PASSWORD} && shift ;;
    --set) properties+=("${2:?needs KEY=VALUE}") && shift ;;
    -h | --help) kafka_usage && exit ;;
    *) action='' && break ;;
  esac
  shift || true
done
if [[ -z $action || ! $port =~ ^[1-9][0-9]*$ ]]; then
  kafka_usage >&2
  exit 2
fi

home=$PWD/.cache/kafka/$port
case $action in
  start) start_broker ;;
  kill) kill_broker ;;
  stop) kill_broker && rm -rf "$home" ;;
esac
