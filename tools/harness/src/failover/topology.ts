// Three real servers, and the ways to take their primary away.
import { Deadline } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import type { Reactivity } from "@effect/experimental/Reactivity"
import { Effect, type Redacted, Schedule, type Scope } from "effect"

export const kinds = ["switchover", "kill", "pause"] as const
export type Kind = (typeof kinds)[number]

export interface Topology {
  readonly name: string
  readonly isGroup: boolean
  readonly servers: ReadonlyArray<LocalServer.LocalServer>
  /** What the clients connect to. */
  readonly urls: ReadonlyArray<Redacted.Redacted<string>>
  /** Ends the primary's term. A group chooses the successor by itself, but for a switchover. */
  readonly depose: (kind: Kind, primary: number, successor: number) => Effect.Effect<unknown, unknown>
  /** Brings the former primary back as a replica. */
  readonly repair: (kind: Kind, former: number, primary: number) => Effect.Effect<unknown, unknown>
}

type Made = Effect.Effect<Topology, unknown, Scope.Scope | Reactivity>

export const at = <A>(all: ReadonlyArray<A>, index: number): A => all[index] as A

export const asRoot = ({ rootUrl }: LocalServer.LocalServer): ReturnType<typeof Mysql.make> =>
  Mysql.make({ url: rootUrl, cancel: false })

export const patiently = <A, E, R>(effect: Effect.Effect<A, E, R>, pause: number): Effect.Effect<A, E, R> =>
  Effect.retry(effect, Schedule.spaced(pause).pipe(Schedule.upTo("3 minutes")))

/**
 * Asynchronous replication loses the last writes of a primary that is truly gone, and no client can then be right about
 * them. So here a fault cuts the clients off at a proxy, and the administrator still drains the old primary.
 */
export const replication = (flavor: LocalServer.Flavor | undefined): Made =>
  Effect.gen(function* () {
    const { primary, promote, replicas } = yield* LocalServer.replicated({ flavor, replicas: 2 })
    const servers = [primary, ...replicas]
    const proxies = yield* Effect.forEach(servers, ({ url }) => FaultProxy.make(url))
    return {
      name: `${primary.flavor} replication`,
      isGroup: false,
      servers,
      urls: proxies.map(({ url }) => url),
      depose: (kind, former, successor) => {
        const { cut, refuse, silence } = at(proxies, former)
        const fault = { switchover: [], kill: [refuse, cut], pause: [silence] }[kind]
        return Effect.all([...fault, promote(at(servers, successor))])
      },
      repair: (kind, former) => {
        const { kill, start } = at(servers, former)
        return Effect.all([...(kind === "kill" ? [kill, start] : []), at(proxies, former).heal])
      }
    }
  })

export const groupReplication: Made = Effect.gen(function* () {
  const { members: servers } = yield* LocalServer.group({ flavor: "mysql" })
  const admins = yield* Effect.forEach(servers, asRoot)
  const allOnline = (primary: number) =>
    at(admins, primary)`SELECT 1 FROM performance_schema.replication_group_members WHERE member_state = 'ONLINE'`.pipe(
      Deadline.within("5 seconds"),
      Effect.filterOrFail((rows) => rows.length === servers.length)
    )
  return {
    name: "mysql Group Replication",
    isGroup: true,
    servers,
    urls: servers.map(({ url }) => url),
    depose: (kind, former, successor) =>
      kind === "switchover"
        ? at(admins, successor)`SELECT group_replication_set_as_primary(@@server_uuid)`.unprepared
        : at(servers, former)[kind],
    // A member that has just been resumed takes a moment to learn that it was expelled.
    repair: (_, former, primary) => {
      const { resume, start } = at(servers, former)
      return patiently(Effect.all([resume, start, allOnline(primary)]), 500)
    }
  }
})

/**
 * Every member is writable, so a switchover takes the clients' member out of service. A member that has left could not
 * fetch what it has missed, so a kill cuts the clients off at a proxy, and a pause ends before the others evict it.
 */
export const galera: Made = Effect.gen(function* () {
  const { members: servers } = yield* LocalServer.group({ flavor: "mariadb" })
  const admins = yield* Effect.forEach(servers, asRoot)
  const proxies = yield* Effect.forEach(servers, ({ url }) => FaultProxy.make(url))
  // A member that rejects queries also refuses the set-up of a new connection, so one is held for each.
  const sessions = yield* Effect.forEach(admins, ({ reserve }) => reserve)
  const reject = (member: number, what: string) =>
    at(sessions, member).executeUnprepared(`SET GLOBAL wsrep_reject_queries = ${what}`, [], undefined)
  return {
    name: "mariadb Galera",
    isGroup: true,
    servers,
    urls: proxies.map(({ url }) => url),
    depose: (kind, former) => {
      const [{ cut, refuse }, { pause, resume }] = [at(proxies, former), at(servers, former)]
      if (kind === "switchover") return reject(former, "ALL")
      return kind === "kill" ? Effect.all([refuse, cut]) : Effect.all([pause, Effect.sleep("2 seconds"), resume])
    },
    repair: (_, former) => Effect.all([reject(former, "NONE"), at(proxies, former).heal])
  }
})
