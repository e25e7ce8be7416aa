// The order in which a call to very many shards starts them.
//
// A connection's cache of statements and the server's cache of tables both drop what was used longest ago. So calls
// that always went the same way over more schemas than those hold would find none of them there.
import { rememberedSchemas } from "../pool/pooledConnection.js"
import type { Target } from "../routing/target.js"
import type { Shard } from "./shard.js"

/** By target, which every copy of a shard shares. A greater number is a later start. */
const lastStarts = new WeakMap<Target, number>()
let starts = 0

/** Up to this many, even one connection's caches hold them all. */
export const outgrowsCaches = (shards: number): boolean => shards > rememberedSchemas

/** Goes back the way that the last call came. Shards that are new to it follow, in the order given. */
export const latestFirst = <T extends { readonly shard: Shard }>(tasks: ReadonlyArray<T>): ReadonlyArray<T> => {
  const lastStartOf = ({ shard }: T) => lastStarts.get(shard.view.target) ?? 0
  const ordered = tasks.toSorted((a, b) => lastStartOf(b) - lastStartOf(a))
  for (const { shard } of ordered) lastStarts.set(shard.view.target, ++starts)
  return ordered
}
