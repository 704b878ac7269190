#!/usr/bin/env bash
# The whole path from bars to a served model, for ./run demo.
set -euo pipefail
build=${PT_BUILD_DIR:-$(cd "$(dirname "$0")/.." && pwd)/build}
PATH=$build/bin:$PATH
unset PARETO_TOKEN STATE_DIRECTORY # The demo's daemon is its own, whatever else runs here.

usage() {
    cat <<'TEXT'
usage: ./run demo [--bars FILE] [--model FILE] [--steps N] [--out DIR] [-- BAR OPTIONS]

Forecasts a market, then trains a model, backtests it, serves it, and replaces it while it is served.
Last, it replays bars through the daemon and shows their live score.

  --bars FILE   your own price history, instead of a synthetic market with a planted edge
  --model FILE  a trading model to use, instead of training one
  --steps N     updates of the weights, instead of the default preset's
  --out DIR     where to keep the reports and a trained model; build/demo by default
  BAR OPTIONS   how to read the file, such as --date-order dmy; see pareto bars --help
TEXT
}

fail() {
    echo "demo: $2" >&2
    exit "$1"
}

bars="" model="" out=$build/demo training=()
while (($#)); do
    case $1 in
    -h | --help) usage && exit ;;
    --) shift && break ;;
    --bars | --model | --steps | --out) [[ ${2:-} ]] || fail 2 "$1 needs a value" ;;&
    --bars) bars=$2 ;;
    --model) model=$2 ;;
    --steps) training=(--steps "$2") ;;
    --out) out=$2 ;;
    *) fail 2 "unknown argument $(printf %q "$1"); see ./run demo --help" ;;
    esac
    shift 2
done
[[ -z $model ]] || pareto inspect -- "$model" >/dev/null

work=$(mktemp -d) daemon=""
clean_up() {
    [[ -z $daemon ]] || kill "$daemon" 2>/dev/null || true
    wait
    rm -rf "$work"
}
trap clean_up EXIT
mkdir -p -- "$out" "$work/models"
served=$work/models/demo.safetensors

step() {
    if [[ -t 1 && -z ${NO_COLOR:-} ]]; then
        printf '\n\033[1m== %s\033[0m\n\n' "$1"
    else
        printf '\n== %s\n\n' "$1"
    fi
}

# await TEXT COMMAND...: waits until the command prints the text, for as long as the daemon lives.
await() {
    local deadline=$((SECONDS + 120))
    until [[ $("${@:2}" 2>/dev/null) == *"$1"* ]]; do
        if ! kill -0 "$daemon" 2>/dev/null || ((SECONDS > deadline)); then
            cat "$work/log" >&2
            fail 1 "paretod never showed \"$1\""
        fi
        sleep 0.05
    done
}

# train NAME OPTIONS...: leaves NAME.safetensors. What pareto train holds back as a candidate is
# still good enough to show the daemon with.
train() {
    pareto train --symbol any --out "$1.safetensors" "${@:2}" || mv "$1.candidate" "$1.safetensors"
}

# serve OPTIONS...
serve() {
    : >"$work/log"
    paretod --config /dev/null --models "$work/models" --listen 127.0.0.1:0 --http off "$@" \
        2>"$work/log" &
    daemon=$!
    await "listening on " cat "$work/log"
    address=$(sed -n 's/.*listening on \([0-9.:]*\).*/\1/p' "$work/log")
}

stop() {
    kill "$daemon"
    wait "$daemon" || fail 1 "paretod exited with status $?"
    daemon=""
}

ask() { pareto "$@" --server "$address"; }

# The first line and the verdict, without the chart.
ask_briefly() { ask decide --model demo "$@" | sed -n '1p; /^Decision/p'; }

if [[ $bars ]]; then
    step "Reading your bars"
    pareto bars "$@" -- "$bars" >"$work/bars.csv"
else
    step "Making a synthetic market with a planted edge"
    pareto synth >"$work/bars.csv"
    echo "These prices are made up. Real markets have no edge this large."
fi

# pareto bars has settled any jump in the prices, so what is left is real.
read_bars=(--bars "$work/bars.csv" --jumps real)

step "Forecasting, with no training"
pareto forecast "${read_bars[@]}" --report "$out/forecast.html" 2>"$work/log" ||
    fail 1 "$(tail -n 1 "$work/log")"

if [[ $model ]]; then
    cp -- "$model" "$served"
else
    step "Training"
    train "$work/demo" "${read_bars[@]}" "${training[@]}"
    cp "$work/demo.safetensors" "$served"
    cp -- "$served" "$out/"
fi

step "Backtesting"
pareto backtest --model "$served" "${read_bars[@]}" --report "$out/report.html" ||
    [[ $model ]] # A model from elsewhere may have seen all of these bars.

step "Serving"
cp "$served" "$work/first.safetensors"
serve
cat "$work/log"
ask models

step "Deciding on the last two bars, over TCP"
ask decide --model demo "${read_bars[@]}" --last 2

step "Replacing the file with half of one: the loaded version goes on answering"
head -c "$(($(wc -c <"$served") / 2))" "$served" >"$work/half"
mv "$work/half" "$served"
await REFUSED ask models
ask models
ask_briefly "${read_bars[@]}"

step "Replacing it with another model, barely trained on synthetic bars: no restart"
pareto synth --count 3000 >"$work/other.csv" 2>/dev/null
train "$work/other" --bars "$work/other.csv" --steps 1 --backend cpu &>"$work/other.log" ||
    fail 1 "$(cat "$work/other.log")"
version=$(pareto inspect "$work/other.safetensors" | sed -n 's|^version *||p')
mv "$work/other.safetensors" "$served"
await "$version" ask models
ask models
ask_briefly --bars "$work/other.csv"

stop

count=$((($(wc -l <"$work/bars.csv") + 9) / 10))
count=$((count < 1000 ? count : 1000))
step "Replaying the last $count bars through the daemon, which keeps the score"
cp "$work/first.safetensors" "$served"
serve --journal "$work/decisions.jsonl"
name=demo file=$served
if [[ $(ask models | sed '/^base$/,$d') != *horizons* ]]; then
    echo "This model makes no forecasts, so base takes its place."
    name=base file=base
fi
symbol=${bars:-SYNTH} naming=()
symbol=${symbol##*/}
if [[ $(ask models | sed -n "/^$name\$/,/^  market/p") == *"any symbol"* ]]; then
    naming=(--symbol "${symbol%.*}")
fi
ask decide --model "$name" "${naming[@]}" "${read_bars[@]}" --last "$count" --json >/dev/null
stop
pareto score "$work/decisions.jsonl" --model "$file" "${read_bars[@]}" --report "$out/live.html" \
    2>"$work/log" || fail 1 "$(tail -n 1 "$work/log")"
printf '\nparetod stopped cleanly. The results are in %s.\n' "$out"
