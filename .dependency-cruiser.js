// The layers of the source, which docs/architecture.md describes. Imports of types count too.

/** From the bottom up. A folder imports only from the layers below its own. */
const layers = [
  ["host", "sql"],
  ["driver"],
  ["outcome"],
  ["runtime"],
  ["server"],
  ["pool"],
  ["deadline"],
  ["routing", "diagnosis"],
  ["statement"],
  // A COMMIT carries the ledger's row, and the ledger runs its own statements in transactions.
  ["(transaction|ledger)"],
  ["client"],
  ["fanout", "migrator", "replicas"],
  ["shards", "cluster"]
]

/** Public modules that hold only types, errors and values of their own, and so lie at the bottom. */
const vocabulary = ["Cleanup", "Compiled", "Diagnosis", "Errors", "Verdict"]

const core = "^packages/core/src"

const layerRules = layers.flatMap((layer, height) =>
  layer.map((folder) => ({
    name: `${folder}-imports-down`,
    from: { path: `${core}/internal/${folder}/` },
    to: {
      path: `${core}/internal/`,
      pathNot: `${core}/internal/(${[folder, ...layers.slice(0, height).flat()].join("|")})/`
    }
  }))
)

const rules = [
  { name: "no-circles", from: {}, to: { circular: true } },
  { name: "no-unresolved-files", from: {}, to: { couldNotResolve: true, path: "^[.]" } },
  ...layerRules,
  {
    name: "every-folder-has-a-layer",
    from: {},
    to: { path: `${core}/internal/`, pathNot: `${core}/internal/(index[.]ts|(${layers.flat().join("|")})/)` }
  },
  {
    name: "internals-import-no-public-module",
    from: { path: `${core}/internal/` },
    to: { path: `${core}/`, pathNot: `${core}/(internal/|(${vocabulary.join("|")})[.]ts$)` }
  },
  {
    name: "testing-stays-out-of-the-product",
    from: { path: "^packages/(core|mysql)/src/", pathNot: "/src/testing/" },
    to: { path: "/src/testing/" }
  },
  {
    name: "mysql2-internals-stay-in-wire",
    from: { pathNot: "/internal/wire/" },
    to: { path: "/internal/wire/mysql2\\.ts$" }
  },
  {
    name: "packages-meet-at-their-exports",
    from: { path: "^packages/([^/]+)/" },
    to: { path: "^packages/[^/]+/src/", pathNot: "^packages/$1/" }
  }
]

export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: { tsPreCompilationDeps: true, doNotFollow: { path: "node_modules|/dist/" } }
}
