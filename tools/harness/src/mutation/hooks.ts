// Node's module hooks, which plant one mutant as core is loaded. No file is changed.
import type { InitializeHook, LoadHook } from "node:module"
import type { Mutant } from "./mutants.js"

let planted: Mutant | undefined

export const initialize: InitializeHook<Mutant> = (mutant) => void (planted = mutant)

export const load: LoadHook = async (url, context, next) => {
  const loaded = await next(url, context)
  if (planted === undefined || !url.endsWith(`/core/dist/internal/${planted.file}`)) return loaded
  const parts = String(loaded.source).split(planted.from)
  if (parts.length === 2) return { ...loaded, source: parts.join(planted.to) }
  throw new Error(`${planted.file} has ${JSON.stringify(planted.from)} ${parts.length - 1} times. Update mutants.ts.`)
}
