packages:
  - packages/*
  - tools/*
  - effect4
  - effect4/core
  - effect4/mysql

# The first `pnpm demo` or `pnpm test` in a fresh clone installs by itself.
verifyDepsBeforeRun: install

# These ship prebuilt binaries as optional dependencies; their install scripts add nothing.
ignoredBuiltDependencies:
  - "@parcel/watcher"
  - esbuild
  - msgpackr-extract

# The tests run these two on a later @effect/sql than they ask for.
peerDependencyRules:
  allowedVersions:
    "@effect/sql-drizzle>@effect/sql": "0.52"
    "@effect/sql-kysely>@effect/sql": "0.52"
    # The SDK that goes with the next version needs Node 22.
    "@effect/opentelemetry>@opentelemetry/api": "1.9"
