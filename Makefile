# Each target first installs what it lacks, and says so.

.PHONY: demo test test-console test-agent test-alerts test-manual test-cluster test-install test-wide test-long test-schema chaos bench bench-scale fuzz test-visible test-deploy lint manual screenshots chrome

# Reads a thread, sends a reply, blocks a night and sets a price on the practice site.
# At a terminal it then goes on serving.
demo: chrome
	cargo run --locked -- demo $$([ -t 0 ] && [ -t 1 ] || echo --exit)

# One more test at a time than there are cores, since many spend their time waiting for a page.
THREADS = --test-threads=$$(($$(getconf _NPROCESSORS_ONLN) + 1))

test: chrome
	@scripts/need ps=procps
	cargo test --locked -- $(THREADS)

# The console, as a host uses it, with axe-core on every page. Then the habits of the practice site.
test-console: chrome node_modules
	cargo build --locked
	node --test --test-concurrency=1 --test-reporter=spec tests/console/*.test.js tests/site/*.test.js

# MCP through the official TypeScript SDK, and events through a stream's client and a webhook's receiver.
test-agent: chrome node_modules
	@scripts/need python3=python3
	cargo build --locked
	node --test --test-concurrency=1 --test-reporter=spec tests/agent/*.test.js

# Alerts, through a real ntfy server and a real mail server on loopback. Linux only.
test-alerts: chrome node_modules
	@scripts/need aiosmtpd=python3-aiosmtpd
	cargo build --locked
	scripts/with-ntfy node --test --test-reporter=spec tests/alerts/*.test.js

# The manual's links, command lines, settings and error codes, and whether its generated pages are up to date.
test-manual: node_modules
	@scripts/need cc=build-essential git=git
	cargo build --locked
	node --test --test-reporter=spec tests/manual/*.test.js

# The tests of the store and of the rules, and the gateway's that lean on the store, once more on PostgreSQL.
# Then three nodes on it, and one behind PgBouncer.
# ON_POSTGRES= runs all of the gateway's.
ON_POSTGRES ?= commands:: console:: events:: manual:: service::backups service::evidence service::process reads::stored
test-cluster: chrome
	@PATH="$$PATH:/usr/sbin" scripts/need ps=procps pgbouncer=pgbouncer
	scripts/postgres run cargo test --locked --bin airbnb-gateway store::
	scripts/postgres run cargo test --locked --bin airbnb-gateway -- $(THREADS) tests:: --skip ::tests:: --skip _tests::
	scripts/postgres run cargo test --locked --test gateway -- $(THREADS) $(ON_POSTGRES)
	scripts/postgres run cargo test --locked --test gateway cluster:: -- --ignored --test-threads=1

# Installs the last commit from git and from its package, and runs the demo of each. INSTALL=--debug is quicker.
test-install: chrome
	scripts/install-test $(INSTALL)

# The further cases of the browser tests, which are ignored as `wide` to keep `make test` quick.
test-wide: chrome
	@scripts/need ps=procps
	cargo test --locked --test gateway -- $(THREADS) --ignored --skip long:: --skip cluster:: --skip visible::

# Those, and the checks at full size, which take too long for every change.
test-long: test-wide
	cargo test --locked --test gateway long:: -- --ignored --skip long::chaos

# schemathesis against the OpenAPI document.
test-schema: chrome
	@scripts/need curl=curl python3=python3-venv
	scripts/schema

# CHAOS_WRITES (2000) writes, in parts of 500 from CHAOS_SEED (1) on, under faults and kill -9. CHAOS_NODES=3 makes it a cluster. See docs/chaos.md.
chaos: chrome
	@scripts/need ps=procps
	$(if $(CHAOS_NODES),scripts/postgres run) cargo test --locked --test gateway long::chaos -- --ignored --nocapture

# Times the gateway beside the floor, Playwright and agent-browser. BENCH takes flags. See docs/speed.md.
bench: chrome node_modules bench/node_modules
	cargo build --locked --release
	node bench/main.js $(BENCH)
	$(if $(BENCH),,node bench/scale.js --parts weekends,tenfold)

# The gateway's round trips and memory, and how it takes more data, clients and accounts. Linux only.
bench-scale: chrome node_modules
	cargo build --locked --release
	node bench/scale.js $(BENCH)

# Each parser, or those in FUZZ_TARGETS, for FUZZ_SECONDS. See docs/files.md.
FUZZ_SECONDS ?= 600
fuzz:
	@scripts/need c++=build-essential
	scripts/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# Signs in by hand, and writes in a visible Chrome while another window keeps the keyboard, on a virtual screen. Linux only.
test-visible: chrome
	@scripts/need ps=procps Xvfb=xvfb xdotool=xdotool openbox=openbox xterm=xterm
	cargo test --locked --test gateway visible -- --ignored

# Follows the Docker and systemd recipes of docs/deployment.md in a temporary folder, with neither running. Linux only.
test-deploy: chrome node_modules
	@scripts/need ps=procps Xvfb=xvfb tini=tini curl=curl setpriv=util-linux systemd-analyze=systemd
	cargo build --locked
	node --test --test-concurrency=1 --test-reporter=spec tests/deploy/*.test.js

lint: node_modules
	@scripts/need shellcheck=shellcheck
	cargo fmt --all --check
	cargo clippy --locked --workspace --no-default-features --all-targets -- -D warnings
	npm run lint
	shellcheck .ci/run scripts/* deploy/with-display
	scripts/deny

# Remakes docs/generated/ from the binary's help and docs/openapi.json.
manual: node_modules
	@scripts/need cc=build-essential
	cargo build --locked
	node tests/manual/generate.js

# Remakes the README's pictures from the console's tests and the demo's own evidence.
screenshots: chrome node_modules
	scripts/screenshots

chrome:
	@scripts/need cc=build-essential chrome

node_modules: package-lock.json
	@scripts/need npm=npm
	npm ci --no-audit --no-fund

bench/node_modules: bench/package-lock.json
	npm ci --prefix bench --ignore-scripts --no-audit --no-fund
