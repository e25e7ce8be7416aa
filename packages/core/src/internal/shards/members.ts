// The shards of a set, which can change while it serves. A call works on the list that it found when it began.
import { SqlClient } from "@effect/sql/SqlClient"
import { Effect, Either, Order, Predicate } from "effect"
import type { Database } from "../client/database.js"
import type { Rejected } from "../../Errors.js"
import type { Member, ReplicaOptions, Replicated } from "./types.js"
import { viewOf } from "../client/client.js"
import { invalid } from "../outcome/errors.js"
import type { Lender } from "../pool/lender.js"
import type { Target } from "../routing/target.js"
import type { OnReplica, Shard } from "./shard.js"

interface Known extends Shard {
  readonly replicated: Replicated | undefined
}

const toShard = (name: string, member: Member): Either.Either<Known, Rejected> => {
  const replicated = Predicate.hasProperty(member, "primary") ? member : undefined
  const db = replicated === undefined ? (member as Database) : replicated.primary
  const view = Predicate.isFunction(db) ? viewOf(db) : undefined
  return view === undefined || (replicated !== undefined && !Predicate.isFunction(replicated.replicas?.run))
    ? Either.left(invalid(`Shard ${JSON.stringify(name)} is not a Database, nor a primary with its replicas.`))
    : Either.right({ name, db, view: { ...view, target: { ...view.target, name } }, replicated })
}

export const byName = <S extends Shard>(shards: Iterable<S>): ReadonlyArray<S> =>
  [...shards].sort((a, b) => Order.string(a.name, b.name))

export const unknownShard = (name: unknown): Rejected =>
  invalid(`The set has no shard named ${JSON.stringify(String(name))}.`, "unknownShard")

export class Members {
  private readonly shards = new Map<string, Known>()
  /** These two are worked out when they are first needed after a change. */
  private sorted: ReadonlyArray<Known> | undefined
  private placed: Map<Lender, Map<string | undefined, Array<Shard>>> | undefined

  /** In the order of their names. */
  get all(): ReadonlyArray<Shard> {
    return (this.sorted ??= byName(this.shards.values()))
  }

  find(name: string): Either.Either<Shard, Rejected> {
    return Either.fromNullable(this.shards.get(name), () => unknownShard(name))
  }

  /** The shards that are on this server and in this schema. */
  at({ pool, schema }: Target): ReadonlyArray<Shard> {
    if (this.placed === undefined) {
      this.placed = new Map()
      for (const shard of this.all) {
        const { target } = shard.view
        const schemas = this.placed.get(target.pool) ?? new Map<string | undefined, Array<Shard>>()
        this.placed.set(target.pool, schemas.set(target.schema, [...(schemas.get(target.schema) ?? []), shard]))
      }
    }
    return this.placed.get(pool)?.get(schema) ?? []
  }

  add(name: string, member: Member): Either.Either<void, Rejected> {
    if (!Predicate.isString(name)) return Either.left(invalid("A shard's name must be a string."))
    if (this.shards.has(name)) return Either.left(invalid(`The set already has a shard named ${JSON.stringify(name)}.`))
    return Either.map(toShard(name, member), (shard) => this.change(() => this.shards.set(name, shard)))
  }

  remove(name: string): Either.Either<void, Rejected> {
    return Either.map(this.find(name), () => this.change(() => this.shards.delete(name)))
  }

  /** The same shard, with its reads sent to its replicas if it has any. */
  onReplicas(shard: Shard, { after: positions = {}, hedgeAfter }: ReplicaOptions): Either.Either<Shard, Rejected> {
    const replicated = this.shards.get(shard.name)?.replicated
    const after = Object.hasOwn(positions, shard.name) ? positions[shard.name] : undefined
    if (replicated === undefined) return Either.right(shard)
    if (after !== undefined && !("position" in replicated)) {
      return Either.left(
        invalid(`Shard ${JSON.stringify(shard.name)} is no cluster, so it cannot read after a position.`)
      )
    }
    // The replicas take over the statements of the client that they find in the context.
    const onReplica: OnReplica = (effect, hedged) => {
      const options = { hedgeAfter: hedged ? hedgeAfter : Infinity, ...(after !== undefined && { after }) }
      return Effect.provideService(replicated.replicas.run(effect, options), SqlClient, shard.db)
    }
    return Either.right({ ...shard, onReplica })
  }

  private change(apply: () => void): void {
    apply()
    this.sorted = this.placed = undefined
  }
}
