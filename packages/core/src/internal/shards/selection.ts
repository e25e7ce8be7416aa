// Which shards a call goes to.
import { Effect, Either, Predicate } from "effect"
import type { Database } from "../client/database.js"
import type { Rejected } from "../../Errors.js"
import type { Options, ReplicaOptions } from "./types.js"
import { unknownOption } from "../runtime/optionNames.js"
import * as Host from "../host/fibers.js"
import { invalid } from "../outcome/errors.js"
import { readNames } from "../replicas/settings.js"
import type { CurrentShard } from "./current.js"
import { byName, type Members, unknownShard } from "./members.js"
import type { Shard } from "./shard.js"

export type AnyEffect = Effect.Effect<unknown, unknown, unknown>
export type Run = (db: Database, name: string) => AnyEffect
export type Route = NonNullable<Options<unknown, unknown>["route"]>

/** Some or all of a set's shards, as `only` and `fromReplicas` narrow it. */
export class Selection {
  constructor(
    readonly members: Members,
    readonly current: CurrentShard,
    private readonly route: Route,
    readonly picked?: ReadonlySet<string>,
    private readonly replicas?: ReplicaOptions,
    /** What was wrong with the call that made it. Every call on it fails so. */
    private readonly refusal?: Rejected
  ) {}

  /** The shards as they are now, in the order of their names. */
  get now(): Either.Either<ReadonlyArray<Shard>, Rejected> {
    const { members, picked, refusal, replicas } = this
    if ((picked ?? replicas ?? refusal) === undefined) return Either.right(members.all)
    return this.named(picked ?? members.all.map(({ name }) => name))
  }

  readonly shards: Effect.Effect<ReadonlyArray<Shard>, Rejected> = Effect.suspend(() => Host.fromEither(this.now))

  /** It also fails if `only` or `after` names a shard that the set lacks now. */
  named(names: Iterable<string>): Either.Either<ReadonlyArray<Shard>, Rejected> {
    const { members, picked = [], refusal, replicas } = this
    if (refusal !== undefined) return Either.left(refusal)
    const mentioned = Either.all([...picked, ...Object.keys(replicas?.after ?? {})].map((name) => members.find(name)))
    return Either.flatMap(mentioned, () => Either.map(Either.all(Array.from(names, (name) => this.find(name))), byName))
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
    const find = (name: string) =>
      this.picked === undefined ? this.find(name) : Either.map(this.named([name]), ([shard]) => shard as Shard)
    return Effect.flatMap(this.nameOf(key), (name) => Host.fromEither(find(name)))
  }

  only(names: Iterable<string>): Selection {
    const { current, members, replicas, route } = this
    const picked = new Set(names)
    const stray = [...picked].find((name) => this.picked?.has(name) === false)
    const narrowed = new Selection(members, current, route, picked, replicas, this.refusal)
    return narrowed.unless(stray === undefined ? undefined : unknownShard(stray))
  }

  fromReplicas(options: ReplicaOptions): Selection {
    const { current, members, picked, refusal, route } = this
    const { after = {} } = options
    // A position by itself, or a Map of them, would name no shard, and every read could be stale.
    const isByName = Predicate.isRecord(after) && !(Symbol.iterator in after)
    return new Selection(members, current, route, picked, options, refusal)
      .unless(unknownOption("shards.fromReplicas", options, readNames))
      .unless(isByName ? undefined : invalid("after must be an object that has a position for each shard's name."))
  }

  unless(refusal: Rejected | undefined): Selection {
    return new Selection(this.members, this.current, this.route, this.picked, this.replicas, this.refusal ?? refusal)
  }

  /** Runs an effect with the shard as its client. */
  enter(shard: Shard, run: Run): AnyEffect {
    const effect = Effect.suspend(() => run(shard.db, shard.name))
    return this.current.enter(shard, shard.onReplica?.(effect, true) ?? effect)
  }

  private find(name: string): Either.Either<Shard, Rejected> {
    const { members, picked, replicas } = this
    if (picked?.has(name) === false) return Either.left(unknownShard(name))
    return Either.flatMap(members.find(name), (shard) =>
      replicas ? members.onReplicas(shard, replicas) : Either.right(shard)
    )
  }
}
