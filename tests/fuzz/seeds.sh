# shellcheck shell=bash
# Each seed_TARGET fills the current folder with valid inputs. Needs $root, and pareto on the PATH.
: "${root:?}"

seed_settings() {
    cp "$root"/conf/paretod.yaml "$root"/conf/presets/*.yaml .
    # Without comments, and with the settings that are commented out, a change hits something.
    sed -E 's/^( *)# ?([a-z_]+:( |$))/\1\2/; s/ *#.*//; /^$/d' paretod.yaml >bare.yaml
    printf 'layers: [&a {type: "dense"}, *a, !!str 1]\n---\n' >refused.yaml
}

seed_model() {
    local file
    cp "$root"/tests/vectors/*.safetensors .
    for file in *.safetensors; do
        grep -aoP 'pareto.architecture": ?"\K(\\.|[^"])*' "$file" | tr -d '\134' >"$file.json"
    done
    echo '{"input":{"size":33},"market":{"history":2,"timeframe":60,"symbol":"A","max_orders":2,
"discount":0.5,"min_edge":1},"layers":[{"type":"batch_norm"},{"type":"fqf","actions":4,"quantiles":2}]}' >market.json
}

seed_bars() {
    pareto synth --count 6 >clean.csv 2>/dev/null
    printf '<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>\r\n' >tabs.csv
    printf '2020.01.02\t0%d:00:00\t1.5\t1.7\t1.4\t1.6\t10\t0\t3\r\n' 1 2 3 >>tabs.csv
    iconv -t UTF-16 tabs.csv >wide.csv
    printf '2020.01.02,0%d:00,1.5,1.7,1.4,1.6,10\n' 1 2 3 >bare.csv
    printf '20200102 0%d0000;1,5;1,7;1,4;1,6;0\n' 1 2 3 >commas.csv
    printf '15779%d3200000,1.5e0,1.7,1.4,1.6,10\n' 1 2 3 >epochs.csv
    printf 'A title\n"Date","Price","Open","High","Low","Vol."\n' >quoted.csv
    printf '"Jan 1%d, 2020","€1,600.5","1,500","1,700","1,400","1.2K"\n' 5 4 3 >>quoted.csv
    printf 'time,open,high,low,close\n13/01/2020 9:00 PM,null,null,null,null\n' >zones.csv
    printf '2020-01-02T0%d:00:00.000+02:00,1.5,1.7,1.4,1.6\n' 1 2 2 >>zones.csv
    printf 'tic,date,o,h,l,c,adj close,split\nA,2020-01-02,8,9,7,8,2,0\nA,2020-01-03,2,3,1,2,2,4:1\n' >split.csv
    printf '{"a":[{"t":1577923200,"mid":{"o":2,"h":3,"l":1,"c":"2"}}],"b":{"o":[1]}}' >candles.json
    gzip <candles.json >candles.gz
}

# Prints the frame of a Request that is written as text.
frame() {
    local size
    protoc-c -I"$root/proto" --encode=pareto.v1.Request pareto.proto <<<"$1" >body
    size=$(stat -c %s body)
    printf '\0\0%b%b' "\\x$(printf %x $((size >> 8)))" "\\x$(printf %x $((size & 255)))"
    cat body && rm body
}

# decide STREAM FIRST LAST
decide() {
    local i bars=""
    for ((i = $2; i <= $3; i++)); do
        bars+="bars {time: $((i * 3600)) open: 1.2 high: 1.3 low: 1.1 close: 1.2$((i % 7)) volume: 9}"
    done
    frame "id: $3 decide {model: 'trader' symbol: 'EURUSD' stream: '$1' $bars account {balance: 9
        equity: 9 free_margin: 8 order_lots: 1 long_lots: 1 long_profit: 1}}"
}

seed_frames() {
    mkdir -p "${PT_FUZZ_MODELS:?}"
    cp "$root"/tests/vectors/{dense,transformer}.safetensors "$PT_FUZZ_MODELS"
    "$root/tests/ops/train_tiny.sh" "$PT_FUZZ_MODELS/trader.safetensors"
    decide s 1 290 >"$PT_FUZZ_MODELS/history"
    { decide s 290 291 && decide s 291 292 && decide s 291 291; } >stream
    decide t 1 1000 >large
    { frame 'id: 1 hello {token: "a"}' && frame 'id: 2 timeout_us: 9 list_models {}'; } >hello
    frame "id: 3 infer {model: 'dense' features: [$(head -n 1 "$root/tests/vectors/dense.in.csv")]}" >rows
    frame 'id: 4 infer {model: "transformer" sequences {ids: [1, 2, 3]} sequences {ids: 0}}' >tokens
}
