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
