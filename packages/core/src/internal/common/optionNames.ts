// Finds misspelt options. A release accepted them, so they get a warning and no error.
import { Effect } from "effect"

/** The names of an options type. The compiler keeps the record complete. */
export type Names<Options> = Readonly<Record<keyof Options, true>>

/** What people call an option when they come from another library. */
const synonyms: Readonly<Record<string, ReadonlyArray<string>>> = {
  connectionlimit: ["maxConnections"],
  deadline: ["within"],
  isolationlevel: ["isolation"],
  max: ["maxConnections"],
  min: ["minConnections"],
  poolsize: ["maxConnections"],
  timeout: ["within", "connectTimeout"],
  tls: ["ssl"],
  uri: ["url"],
  user: ["username"]
}

const editDistance = (a: string, b: string): number => {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index)
  for (const letter of a) {
    const next = [(row[0] as number) + 1]
    for (let at = 0; at < b.length; at++) {
      const replace = (row[at] as number) + Number(letter !== b[at])
      next.push(Math.min(replace, (row[at + 1] as number) + 1, (next[at] as number) + 1))
    }
    row = next
  }
  return row[b.length] as number
}

const likelyName = (name: string, known: ReadonlyArray<string>): string | undefined => {
  const lower = name.toLowerCase().replace(/[-_]/g, "").slice(0, 64)
  const synonym = Object.hasOwn(synonyms, lower) ? synonyms[lower]?.find((one) => known.includes(one)) : undefined
  const [nearest] = known
    .map((one) => ({ one, distance: editDistance(lower, one.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance)
  return (
    synonym ?? (nearest !== undefined && nearest.distance <= Math.max(1, lower.length / 3) ? nearest.one : undefined)
  )
}

/** A warning for the options that `call` does not have, if there are any. It never quotes a value. */
export const unknownOptions = (call: string, options: object | undefined, known: object): string | undefined => {
  let warning: string | undefined
  for (const name in options) {
    if (Object.hasOwn(known, name) || Reflect.get(options, name) === undefined) continue
    const likely = likelyName(name, Object.keys(known))
    const sentence = `${call} has no option ${JSON.stringify(name)}, and ignores it.`
    warning = [warning ?? [], sentence, likely === undefined ? [] : `Did you mean "${likely}"?`].flat().join(" ")
  }
  return warning
}

/** Remembers what has been said, up to a limit. */
export class SaidOnce {
  private readonly said = new Set<string>()

  isNew(key: string): boolean {
    return this.said.size < 1000 && !this.said.has(key) && this.said.add(key).has(key)
  }
}

const inProcess = new SaidOnce()

/** For the calls that belong to no database. */
export const warnOfOptions = <A, E, R>(
  call: string,
  options: object | undefined,
  known: object,
  effect: Effect.Effect<A, E, R>
): Effect.Effect<A, E, R> => {
  const warning = unknownOptions(call, options, known)
  if (warning === undefined) return effect
  return Effect.suspend(() => (inProcess.isNew(warning) ? Effect.zipRight(Effect.logWarning(warning), effect) : effect))
}
