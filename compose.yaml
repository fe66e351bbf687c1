# One gateway on SQLite. See docs/deployment.md.

services:
  gateway:
    build: .
    restart: unless-stopped
    ports:
      - 127.0.0.1:3201:3201
    volumes:
      - data:/data
    shm_size: 1gb
    # Time to finish a proof, and for Chrome to save its cookies.
    stop_grace_period: 1m
    # Docker's own filter forbids the namespaces of Chrome's sandbox, which does more to hold a page in.
    security_opt:
      - seccomp=unconfined
      - no-new-privileges=true

volumes:
  data:
