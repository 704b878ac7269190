# The recipe of the built-in model, which `./run pretrain` follows; see docs/base-model.md.
features:
  - {name: recent, history: 8, values: [moves]}
  - {name: context, history: 1, values: [moves, averages, traits, season]}

# Trained models give their further inputs to the layer named mix.
layers:
  - {type: batch_norm, from: recent}
  - {type: conv, filters: 16}
  - {type: attention, width: 16, heads: 2, head_size: 8, hidden: 16, keep: 0.5}
  - {type: dense, size: 16, name: attended}
  - {type: batch_norm, from: context, name: normalized}
  - {type: dense, size: 96, activation: leaky_relu, name: mix, from: [normalized, attended]}
  - {type: dense, size: 64, activation: leaky_relu}
  - {type: forecast, horizons: [1, 5, 24]}

# Each round is one pass over so many new markets.
rounds: 48
markets: 600
batch: 1024
rate: 0.003
decay: 0.2
