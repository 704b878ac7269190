# The settings of paretod, each at its default. Flags override this file, and
# `paretod --config FILE --check` validates it. SIGHUP applies changes, except to the keys marked
# (restart).

server:
  # HOST:PORT for clients. Beyond loopback it needs TLS and a token. (restart)
  listen: 127.0.0.1:7437
  # Silence before TCP probes a client. A dead one is dropped after twice this.
  keepalive_s: 60
  # Time after SIGTERM to finish what has arrived.
  drain_ms: 5000
  # Spend a whole core on watching the sockets, to save the time of waking up.
  busy_poll: false

models:
  # Each NAME.safetensors in it is served as NAME. (restart)
  folder: /var/lib/pareto/models
  # How often to look for changes that no event reported. (restart)
  rescan_ms: 1000
  # Keeps the last good version of each model. Empty: systemd's state folder, if any. (restart)
  state_folder: ""

engine:
  # Where models run. auto is the CPU, and a GPU too if there is one. (restart)
  backend: auto
  # Under auto, the multiply-adds from which a request goes to the GPU. (restart)
  gpu_work: 8e6
  # Threads that compute. 0: one a core, up to 4. Long requests leave one core free. (restart)
  workers: 0
  # The most waiting requests that run as one batch. (restart)
  batch: 64
  # A batch this late means that the device hangs. Long work is given longer. (restart)
  hang_ms: 5000

access:
  # A PEM certificate chain. With it, clients must speak TLS.
  certificate: ""
  # The certificate's PEM private key, without a passphrase.
  key: ""
  # Holds the token that clients must send. Empty: $PARETO_TOKEN, if set.
  token_file: ""
  # Time for a new connection to present the token.
  hello_ms: 5000

http:
  # HOST:PORT for status and metrics, off, or auto: loopback, 2000 above the main port. (restart)
  listen: auto
  # Further host names that the status page answers to, with commas between. (restart)
  hosts: ""

journal:
  # A line of JSON for each decision, or off. Empty: in systemd's log folder, if any. (restart)
  file: ""
  # The most that decisions take on disk while they wait to be written. (restart)
  buffer: 256 MiB

log:
  # The least that is logged. debug adds refused connections.
  level: info

limits:
  # One request, and the outputs of one Infer.
  frame: 16 MiB
  # One request once it is unpacked.
  unpacked: 64 MiB
  # Multiply-adds for one Infer.
  work: 2e11
  # Connections served at once.
  connections: 4096
  # Streams on one connection.
  streams: 16384
  # The streams of all connections.
  stream_memory: 1 GiB
  # All large requests and their replies.
  large_memory: 1 GiB
  # Requests in flight. Past it, a connection with 16 of its own is not read.
  queue: 1024
  # Memory of one connection's unsent replies. Past it, the connection is not read.
  unsent: 4 MiB
  # The same for all connections. Past it, one with 64 KiB of its own is not read.
  all_unsent: 256 MiB
