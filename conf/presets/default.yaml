# Each bar is a token. Copy this file, edit it, and pass it to `pareto train --preset FILE`;
# docs/training.md explains every key.
features:
  - name: bars
    values:
      [{type: body, relative: true}, {type: up, relative: true}, {type: down, relative: true},
       {type: volume, relative: true}, hour, weekday, month, rsi, cci, {type: atr, relative: true},
       {type: macd, relative: true}, {type: signal, relative: true}]
  - {name: calendar, history: 1, values: [hour_flags, weekday_flags]}

layers:
  - {type: batch_norm, from: bars}
  - {type: conv, filters: 16, activation: leaky_relu}
  - {type: attention, width: 16, heads: 2, head_size: 8, hidden: 32, keep: 0.3,
     activation: leaky_relu}
  - {type: dense, size: 64, activation: leaky_relu, name: encoded}
  - {type: batch_norm, from: account}
  - {type: dense, size: 16, name: held}
  - {type: fqf, from: [encoded, held], actions: 4, quantiles: 16}

# The forecasts are those of the built-in model base, tuned to the market.
forecasts:
  start: base
  read: [calendar, encoded]

market:
  history: 24
  unit: volatility
  max_orders: 1
  discount: 0.3
  passes: 30

inputs:
  use: screened
  l1: 0.002

training:
  steps: 3000
  batch: 256
  checks: 20
  patience: 4
  rate: 0.002
  beta2: 0.99
  decay: 0.1
  averaging: 0.02

edge:
  significance: 2.5
