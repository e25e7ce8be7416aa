// Assembles a cluster: a pool for each server, a client that follows the primary, and a replica set of the others.
import type { Reactivity } from "@effect/experimental/Reactivity"
import { Context, Effect, Record, type Scope } from "effect"
import type { Rejected } from "../../Errors.js"
import { clientOf, makeBackground, makeTarget, makeTransforms } from "../client/client.js"
import type { Database } from "../client/database.js"
import { toBudget, toMillis } from "../runtime/budget.js"
import { unknownOption } from "../runtime/optionNames.js"
import * as Host from "../host/fibers.js"
import { closed, invalid, refusedIn } from "../outcome/errors.js"
import type { Options as DatabaseOptions } from "../runtime/options.js"
import { optionNames as poolNames, toSettings } from "../runtime/settings.js"
import { shutdown, stopTasks } from "../pool/shutdown.js"
import { Member } from "../replicas/member.js"
import { type Replicas, replicasOf } from "../replicas/replicas.js"
import { ReplicaSet } from "../replicas/set.js"
import { optionNames as replicaNames } from "../replicas/settings.js"
import type { Target } from "../routing/target.js"
import { addLedger } from "../ledger/ledger.js"
import { Node } from "./node.js"
import type { Options, ServerOptions, Status } from "./options.js"
import { formatPosition } from "./position.js"
import { PrimaryLender } from "./primary.js"
import { Roles } from "./roles.js"
import { ClusterRouter } from "./router.js"
import { Writes } from "./writes.js"

/** One primary and its replicas, whichever they are now. */
export interface Cluster {
  /** Goes to the writable server. While there is none, writes wait for one, and reads go on where they safely can. */
  readonly primary: Database
  /** The other servers. A read that none of them can answer goes to the primary. */
  readonly replicas: Replicas
  /**
   * Covers every write that has been acknowledged to this cluster so far. Give it to a replica read as `after`, in
   * this process or another. It has at most 1,024 characters, and needs no escaping in a cookie or a URL.
   */
  readonly position: Effect.Effect<string>
  /** The role of each server, for health checks. At the start it waits up to half a second for their answers. */
  readonly status: Effect.Effect<ReadonlyArray<Status>>
}

/** The service tag. */
export const Cluster: Context.Tag<Cluster, Cluster> = Context.GenericTag("@effect-fanout/core/Cluster")

const optionNames = { ...poolNames, ...replicaNames, catchUp: true }

/** These belong to the one client that all servers stand behind. */
const clientWide = ["ledger", "maxRows", "transformQueryNames", "transformResultNames"] as const

const comparable = (option: unknown): string | undefined =>
  typeof option === "function" ? "function" : JSON.stringify(option || undefined)

const defined = <A extends object>(options: A | undefined): Partial<A> =>
  Record.filter((options ?? {}) as Record<string, unknown>, (value) => value !== undefined) as Partial<A>

const statusOf = (node: Node, { primary }: Roles): Status => ({
  name: node.name,
  role: node === primary ? "primary" : node.isWritable ? "writable" : node.role.current ? "replica" : "unreachable",
  description: node.description
})

const makeNode = (name: string, { driver, options }: ServerOptions, shared: DatabaseOptions) => {
  const poolName = options?.name ?? (shared.name === undefined ? name : `${shared.name}/${name}`)
  return Effect.mapBoth(makeTarget(driver, { ...shared, ...defined(options), name: poolName, ledger: false }), {
    onFailure: refusedIn("Server", name),
    onSuccess: (target) => new Node(name, target)
  })
}

export const make = (
  given: Readonly<Record<string, ServerOptions>>,
  options: Options
): Effect.Effect<Cluster, Rejected, Scope.Scope | Reactivity> =>
  Effect.gen(function* () {
    const entries = Object.entries(given ?? {})
    const first = entries[0]?.[1]
    if (first === undefined) return yield* Effect.fail(invalid("A cluster needs at least one server."))
    const shared: DatabaseOptions = Object.fromEntries(
      Object.entries(defined(options)).filter(([name]) => name in poolNames)
    )
    const merged = entries.map(([, server]): DatabaseOptions => ({ ...shared, ...defined(server.options) }))
    const differing = clientWide.find((name) => new Set(merged.map((one) => comparable(one[name]))).size > 1)
    if (differing !== undefined) {
      return yield* Effect.fail(invalid(`The servers differ in ${differing}. Give it once, to the cluster.`))
    }
    const common = { ...merged[0], name: options.name }
    const catchUp = toMillis(yield* Host.fromEither(toBudget(options.catchUp ?? "50 millis", "catchUp")))
    if (catchUp === Infinity) return yield* Effect.fail(invalid("catchUp must be finite."))

    // It is stopped after the pools, since it runs the clean-up of the statements that their shutdown cancels.
    const background = yield* Effect.acquireRelease(
      Effect.flatMap(Host.fromEither(toSettings(common)), makeBackground),
      stopTasks
    )
    const unknown = unknownOption("The cluster", options, optionNames)
    if (unknown !== undefined) return yield* Effect.fail(unknown)
    yield* addLedger(common.ledger, background)
    const transforms = yield* makeTransforms(first.driver, common)
    const nodes = yield* Effect.forEach(entries, ([name, server]) => makeNode(name, server, shared))
    // Their own finalizers would run in turn, each with a grace period of its own.
    yield* Effect.addFinalizer(() =>
      Effect.forEach(nodes, ({ pool }) => shutdown(pool), { concurrency: "unbounded", discard: true })
    )

    const databases = nodes.map(({ name, target }) => [name, clientOf(target, transforms)] as const)
    const set = yield* ReplicaSet.make(Object.fromEntries(databases), options)
    const isFresh = (node: Node): boolean => set.members[nodes.indexOf(node)]?.isFresh(set.now()) === true
    const { lender, roles, writes } = yield* Effect.acquireRelease(
      Effect.sync(() => {
        const roles = new Roles(nodes, background)
        const writes = new Writes(roles, background)
        return { roles, writes, lender: new PrimaryLender(roles, writes, background, isFresh) }
      }),
      ({ lender, roles }) =>
        Effect.sync(() => {
          lender.close(closed("The cluster is closed."))
          roles.close()
        })
    )
    // A span must not name one server's address for a statement that went to another.
    const attributes = Record.filter((nodes[0] as Node).target.attributes, (value, key) =>
      nodes.every(({ target }) => target.attributes[key] === value)
    )
    const target: Target = { background, pool: lender, schema: undefined, attributes, readOnly: false }
    const primary = clientOf(target, transforms)
    const lastResort = new Member("primary", primary, target, undefined, set.settings.retryAfter)
    return {
      primary,
      replicas: replicasOf(set, new ClusterRouter(set, roles, lastResort, catchUp)),
      position: Effect.map(writes.gtids, (gtids) => {
        const heardFirst = [...nodes].sort((a, b) => Number(!a.role.current) - Number(!b.role.current))
        return formatPosition({ marks: heardFirst.flatMap((node) => node.marks), gtids })
      }),
      status: Effect.map(roles.discovery, () => nodes.map((node) => statusOf(node, roles)))
    }
  })
