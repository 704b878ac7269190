#!/usr/bin/env bash
# The demo in each of its forms, cut short.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# expect COUNT PATTERN: so many lines of the last demo's output match.
expect() {
    [[ $(grep -Ec "$2" "$out/log") == "$1" ]] && return
    cat "$out/log"
    echo "expected $1 lines with: $2"
    exit 1
}

demo() {
    scripts/demo.sh --out "$out" "$@" &>"$out/log" || true
    expect 1 'stopped cleanly'
    expect 4 '^Decision: '
    expect 1 '^  REFUSED '
    [[ $(grep -Eo 'by demo version [0-9a-f]+' "$out/log" | uniq -c | awk '{ printf $1 }') == 31 ]]
    grep -q '<svg' "$out/report.html"
    expect 1 'forecast by base$'
    grep -q 'Where the price may go' "$out/forecast.html"
    expect 1 '^demo: .* [1-9][0-9]* scored$'
    expect 1 '^The live decisions match a backtest'
    grep -q 'Live scores' "$out/live.html"
    rm "$out"/{report,forecast,live}.html
}

demo --steps 1
expect 1 '^== Training'
expect 1 'prices are made up'

pareto synth --count 60000 2>/dev/null | sed -n '1p; 58000,$p' >"$out/my bars.csv"
demo --model "$out/demo.safetensors" --bars "$out/my bars.csv" -- --shift-hours 2
expect 0 '^== Training|made up'

# A few hundred daily bars, with a crash that only an option lets through.
pareto synth --count 400 2>/dev/null | awk -F, -v OFS=, 'NR > 1 {
    $1 = sprintf("%d-%02d-%02d", 2020 + NR / 336, NR / 28 % 12 + 1, NR % 28 + 1)
    for (i = 2; NR > 200 && i <= 5; i++) $i /= 2
} 1' >"$out/daily.csv"
demo --bars "$out/daily.csv" -- --jumps real
expect 1 'Each bar is 1 day'

echo nonsense >"$out/broken.csv"
scripts/demo.sh --out "$out" --bars "$out/broken.csv" &>"$out/log" && exit 1
expect 1 'pareto bars: .*broken.csv'
