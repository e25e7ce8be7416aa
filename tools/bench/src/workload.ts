import type { Effect, Scope } from "effect"

/** What a workload found. */
export interface Table {
  readonly title: string
  /** The first key of a row names it. */
  readonly rows: ReadonlyArray<Readonly<Record<string, string | number>>>
  /** A column to draw, in which lower is better. */
  readonly chart?: string
  /** Two columns to draw against each other, with a line for each name. `y` is a percentage, and higher is better. */
  readonly curves?: { readonly x: string; readonly y: string }
}

/** It starts its own servers and workers. */
export type Workload = Effect.Effect<Table, unknown, Scope.Scope>
