// Refuses misspelt options: `{ timeout: 300 }` in place of `within` would otherwise run with no deadline.
import { Effect } from "effect"
import { closestMatch } from "leven"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../outcome/errors.js"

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
  user: ["username"],
  username: ["user"]
}

const likelyName = (name: string, known: ReadonlyArray<string>): string | undefined => {
  const plain = name.toLowerCase().replace(/[-_]/g, "").slice(0, 64)
  const synonym = Object.hasOwn(synonyms, plain) ? synonyms[plain]?.find((one) => known.includes(one)) : undefined
  const lower = known.map((one) => one.toLowerCase())
  const nearest = closestMatch(plain, lower, { maxDistance: Math.max(1, Math.round(plain.length / 3)) })
  return synonym ?? known.find((one) => one.toLowerCase() === nearest)
}

/** The error for an option that `call` does not have, if there is one. It never quotes a value. */
export const unknownOption = (call: string, options: object | undefined, known: object): Rejected | undefined => {
  for (const name in options) {
    if (Object.hasOwn(known, name) || Reflect.get(options, name) === undefined) continue
    const likely = likelyName(name, Object.keys(known))
    return invalid(`${call} has no option ${JSON.stringify(name)}.${likely ? ` Did you mean "${likely}"?` : ""}`)
  }
  return undefined
}

/** `effect`, unless one of the options is unknown. */
export const withKnownOptions = <A, E, R>(
  call: string,
  options: object | undefined,
  known: object,
  effect: Effect.Effect<A, E, R>
): Effect.Effect<A, E | Rejected, R> => {
  const refusal = unknownOption(call, options, known)
  return refusal === undefined ? effect : Effect.fail(refusal)
}
