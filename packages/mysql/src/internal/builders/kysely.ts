// All that we use of Kysely beyond its typings. A query keeps its plugins in an executor that it shows to nobody, so we
// wrap the executors' `compileQuery`, once, to see which of them compiles it. The wrapper changes no result.
import type { CompiledQuery, QueryExecutor } from "kysely"

/** A program can hold Kysely twice: once as CommonJS and once as an ES module. */
const watched = new WeakSet<object>()
let onCompile: ((executor: QueryExecutor) => void) | undefined

const watch = (prototype: QueryExecutor): void => {
  if (watched.has(prototype)) return
  watched.add(prototype)
  const { compileQuery } = prototype
  prototype.compileQuery = function (this: QueryExecutor, ...args) {
    onCompile?.(this)
    return compileQuery.apply(this, args)
  } as QueryExecutor["compileQuery"]
}

/** Gives what `run` compiled, and the executor that would have run it. `own` is that of the query's instance. */
export const compile = (
  own: QueryExecutor,
  run: () => unknown
): { readonly compiled: CompiledQuery; readonly executor: QueryExecutor } => {
  watch(Object.getPrototypeOf(own))
  const around = onCompile
  let executor = own
  onCompile = (one) => (executor = one)
  try {
    const compiled = run() as CompiledQuery
    return { compiled, executor }
  } finally {
    onCompile = around
  }
}
