// The current shard, and the client that goes to it.
import { SqlClient } from "@effect/sql/SqlClient"
import { Context, Effect, Either, Option } from "effect"
import { Database } from "../client/database.js"
import type { Rejected } from "../../Errors.js"
import { clientOf, type ClientView, makeBackground, viewOf } from "../client/client.js"
import * as Host from "../host/fibers.js"
import { separateRequests } from "../host/requests.js"
import { addLedger } from "../ledger/ledger.js"
import { invalid } from "../outcome/errors.js"
import type { Lender } from "../pool/lender.js"
import type { Stats } from "../runtime/options.js"
import type { PoolWaiter } from "../pool/pooledConnection.js"
import { toSettings } from "../runtime/settings.js"
import { withDetour } from "../routing/placement.js"
import type { Target } from "../routing/target.js"
import { Server } from "../server/server.js"
import type { Members } from "./members.js"
import type { Shard } from "./shard.js"

const noShard = (): Rejected =>
  invalid("shards.client has no current shard. Run this inside shards.on(key), scatter, byKeys or migrate.", "noShard")

const wrongShard = (): Rejected =>
  invalid(
    "This SqlClient was taken while one shard was current, and is used while another is. Use shards.client for the " +
      "current shard, or the database from shards.route(key) for a fixed one."
  )

/** Gets the statements that no shard has taken over. It stands for all the set's pools, and lends from none. */
class NoShard implements Lender {
  readonly pooled = true
  readonly connecting = false
  readonly check = Effect.failSync(() => this.refusal())

  constructor(
    private readonly members: Members,
    private readonly refusal: () => Rejected,
    readonly server: Server
  ) {}

  get stats(): Stats {
    const all = this.pools.map(({ stats }) => stats)
    const sum = (name: keyof Stats) => all.reduce((total, stats) => total + stats[name], 0)
    return {
      maxConnections: sum("maxConnections"),
      open: sum("open"),
      connecting: sum("connecting"),
      idle: sum("idle"),
      inUse: sum("inUse"),
      waiting: sum("waiting")
    }
  }

  request(waiter: PoolWaiter): void {
    waiter.refuse(this.refusal())
  }

  withdraw(): void {}

  release(): void {}

  recycle(): void {
    for (const pool of this.pools) pool.recycle()
  }

  private get pools(): ReadonlyArray<Lender> {
    return [...new Set(this.members.all.map(({ view }) => view.target.pool))]
  }
}

/**
 * The tag of `@effect/sql-mysql2`, which core cannot import. Its service is a subtype of `SqlClient`, so the types of
 * our calls say that they provide it.
 */
const MysqlClient = Context.GenericTag<never, SqlClient>("@effect/sql-mysql2/MysqlClient")

/** What an enclosing call provided as `MysqlClient`, if one did. */
const StandIn = Context.GenericTag<never, SqlClient>("@effect-fanout/core/StandIn")

/** An application's own `MysqlClient` stays, since it may be a database that is no shard. */
const servicesFor = (db: Database, around: Context.Context<never>): Context.Context<SqlClient | Database> => {
  const services = Context.add(Context.make(Database, db), SqlClient, db)
  const find = (tag: typeof StandIn) => Option.getOrUndefined(Context.getOption(around, tag))
  return find(MysqlClient) === find(StandIn)
    ? Context.add(Context.add(services, MysqlClient, db), StandIn, db)
    : services
}

const bypassWarning =
  "The database of one shard was used while another shard was current, so its statement went to the first. " +
  "A repository keeps the client that its layer was built with: give it shards.client."

export class CurrentShard {
  readonly client: Database
  /** What a call provides as `SqlClient` has a target of its own, by which it is told from the shard's database. */
  private readonly provided = new WeakMap<Database, Database>()
  private readonly providedTargets = new WeakSet<Target>()

  /** The client writes and reads names as the first shard does. */
  static make(members: Members, first: Shard): Effect.Effect<CurrentShard> {
    const settings = Either.getOrThrow(toSettings({ name: "shards" }))
    const { target, transforms } = viewOf(first.db) as ClientView
    const attributes = { "db.system.name": target.attributes["db.system.name"] }
    // Nothing runs on this target, so its background starts no task that would have to be stopped.
    return Effect.flatMap(makeBackground(settings), (background) => {
      const pool = new NoShard(members, noShard, new Server(background))
      const own: Target = { background, pool, schema: undefined, attributes, readOnly: false, isPlaceholder: true }
      // Without a ledger, `once` would ask for one in place of a shard.
      return Effect.as(Effect.orDie(addLedger(true, background)), new CurrentShard(members, own, transforms))
    })
  }

  private constructor(
    private readonly members: Members,
    private readonly target: Target,
    transforms: ClientView["transforms"]
  ) {
    this.client = clientOf(target, transforms)
  }

  /** Makes the shard current for an effect, and keeps its requests out of the batches of other shards. */
  enter<A, E, R>(shard: Shard, effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, Exclude<R, SqlClient | Database>> {
    const to = shard.view.target
    const onBypass = (target: Target) => {
      if (target.pool === to.pool && target.schema === to.schema)
        return target.name === to.name ? target : { ...target, name: shard.name }
      if (this.providedTargets.has(target))
        return { ...this.target, pool: new NoShard(this.members, wrongShard, target.pool.server) }
      const others = this.members.at(target)
      const isOurs = others.some(({ view }) => view.target === target)
      if (others.length > 0 && !isOurs) this.target.background.warnOnce(bypassWarning)
      return target
    }
    const db = this.providedFor(shard.db)
    const provided = Host.withFiber((fiber) => Effect.provide(effect, servicesFor(db, Host.contextOf(fiber))))
    return withDetour({ from: this.target.pool, to, onBypass })(separateRequests(shard.view, provided))
  }

  private providedFor(db: Database): Database {
    let copy = this.provided.get(db)
    if (copy === undefined) {
      const { target, transforms } = viewOf(db) as ClientView
      const own = { ...target }
      this.providedTargets.add(own)
      this.provided.set(db, (copy = clientOf(own, transforms)))
      // It also stands for the shard's MysqlClient, which has more members.
      for (const key of Reflect.ownKeys(db)) if (!(key in copy)) Reflect.set(copy, key, Reflect.get(db, key))
    }
    return copy
  }
}
