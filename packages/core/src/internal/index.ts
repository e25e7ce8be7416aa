/**
 * What `@effect-fanout/mysql` needs of core's insides. It is no public API: any release may change it, so the two
 * packages must have the same version.
 */
export { make as makeDatabase } from "./client/client.js"
export { forDrizzle } from "./client/forDrizzle.js"
export { make as makeCluster } from "./cluster/cluster.js"
export type { ServerOptions } from "./cluster/options.js"
export type * as Driver from "./driver/driver.js"
export { fromEither } from "./host/fibers.js"
export { migrate } from "./migrator/migrator.js"
export { refusedIn } from "./outcome/errors.js"
export { ServerError } from "./outcome/serverError.js"
export { textRequest } from "./driver/textRequest.js"
export { optionNames as replicaOptionNames } from "./replicas/settings.js"
export { type Names, unknownOption } from "./runtime/optionNames.js"
export { optionNames as poolOptionNames } from "./runtime/settings.js"
export type { KeyType, Ranking } from "./shards/keyType.js"
export { factsOf, type StatementFacts } from "./sql/facts.js"
export * as Lexer from "./sql/lexer.js"
export * as Gtids from "./server/gtids.js"
export type { Slot } from "./sql/slots.js"
export { type TableName, tablesAround } from "./sql/tables.js"
export { type Usage, usageOf } from "./sql/usage.js"
