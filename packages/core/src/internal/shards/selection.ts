// Which shards a call goes to.
import { Effect, Either } from "effect"
import type { Database } from "../client/database.js"
import type { Rejected } from "../../Errors.js"
import type { Options, ReplicaOptions } from "./types.js"
import { type Names, withKnownOptions } from "../runtime/optionNames.js"
import * as Host from "../host/fibers.js"
import type { CurrentShard } from "./current.js"
import { byName, type Members, unknownShard } from "./members.js"
import type { Shard } from "./shard.js"

export type AnyEffect = Effect.Effect<unknown, unknown, unknown>
export type Run = (db: Database, name: string) => AnyEffect
export type Route = NonNullable<Options<unknown, unknown>["route"]>

const replicaNames: Names<ReplicaOptions> = { after: true, hedgeAfter: true }

/** Some or all of a set's shards, as `only` and `fromReplicas` narrow it. */
export class Selection {
  constructor(
    readonly members: Members,
    readonly current: CurrentShard,
    private readonly route: Route,
    readonly picked?: ReadonlySet<string>,
    private readonly replicas?: ReplicaOptions,
    /** A name that an earlier `only` had already left out. */
    private readonly stray?: string
  ) {}

  /** The shards as they are now, in the order of their names. */
  get now(): Either.Either<ReadonlyArray<Shard>, Rejected> {
    const { members, picked, replicas, stray } = this
    if (stray !== undefined) return Either.left(unknownShard(stray))
    if (picked === undefined && replicas === undefined) return Either.right(members.all)
    return this.named(picked ?? members.all.map(({ name }) => name))
  }

  readonly shards: Effect.Effect<ReadonlyArray<Shard>, Rejected> = Effect.suspend(() =>
    withKnownOptions("shards.fromReplicas", this.replicas, replicaNames, Host.fromEither(this.now))
  )

  named(names: Iterable<string>): Either.Either<ReadonlyArray<Shard>, Rejected> {
    return Either.map(Either.all(Array.from(names, (name) => this.find(name))), byName)
  }

  nameOf(key: unknown): Effect.Effect<string, unknown> {
    return Effect.suspend(() => {
      const name = this.route(key)
      return Effect.isEffect(name) ? name : Effect.succeed(name)
    })
  }

  /** A directory is asked for all the keys at once. */
  namesOf(keys: ReadonlyArray<unknown>): Effect.Effect<ReadonlyArray<string>, unknown> {
    return Effect.suspend(() => {
      const names = keys.map((key) => this.route(key))
      if (!names.some(Effect.isEffect)) return Effect.succeed(names as Array<string>)
      const effects = names.map((name) => (Effect.isEffect(name) ? name : Effect.succeed(name)))
      return Effect.all(effects, { concurrency: "unbounded" })
    })
  }

  shardOf(key: unknown): Effect.Effect<Shard, unknown> {
    return Effect.flatMap(this.nameOf(key), (name) => Host.fromEither(this.find(name)))
  }

  only(names: Iterable<string>): Selection {
    const picked = new Set(names)
    const stray = this.stray ?? [...picked].find((name) => this.picked?.has(name) === false)
    return new Selection(this.members, this.current, this.route, picked, this.replicas, stray)
  }

  fromReplicas(options: ReplicaOptions): Selection {
    return new Selection(this.members, this.current, this.route, this.picked, options, this.stray)
  }

  /** Runs an effect with the shard as its client. */
  enter(shard: Shard, run: Run): AnyEffect {
    const effect = Effect.suspend(() => run(shard.db, shard.name))
    return this.current.enter(shard, shard.onReplica?.(effect, true) ?? effect)
  }

  private find(name: string): Either.Either<Shard, Rejected> {
    const { members, picked, replicas, stray } = this
    if (stray !== undefined || picked?.has(name) === false) return Either.left(unknownShard(stray ?? name))
    return Either.flatMap(members.find(name), (shard) =>
      replicas ? members.onReplicas(shard, replicas) : Either.right(shard)
    )
  }
}
