// A primary and its replicas, by GTID.
import { Effect, Schedule, type Scope } from "effect"
import * as Admin from "./admin.js"
import type { Binary, Flavor } from "./binary.js"
import { LocalServerError, startFailed } from "./error.js"
import { onLiveClock } from "./liveClock.js"
import * as Server from "./server.js"
import type { LocalServer, Options, Replicated } from "./types.js"

const args = (flavor: Flavor, member: number): ReadonlyArray<string> => [
  `--server-id=${member + 1}`,
  "--log-bin=binlog",
  "--binlog-format=ROW",
  "--relay-log=relay",
  "--relay-log-recovery",
  ...(flavor === "mysql" ? ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"] : ["--log-slave-updates"])
]

const changeSource = ({ flavor, host, port }: LocalServer, { password, user }: Admin.Account) =>
  flavor === "mysql"
    ? `CHANGE REPLICATION SOURCE TO SOURCE_HOST = '${host}', SOURCE_PORT = ${port}, SOURCE_USER = '${user}',
       SOURCE_PASSWORD = '${password}', SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 86400,
       SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1`
    : `CHANGE MASTER TO MASTER_HOST = '${host}', MASTER_PORT = ${port}, MASTER_USER = '${user}',
       MASTER_PASSWORD = '${password}', MASTER_CONNECT_RETRY = 1, MASTER_USE_GTID = slave_pos`

const runOn = (server: LocalServer, root: Admin.Account) => (sql: string) =>
  Effect.mapError(Admin.query(server.socketPath, root, sql), (error) =>
    startFailed(`Could not set up replication: ${error.code}`)
  )

/** Points a replica at its primary, and waits until it is connected. */
const follow = (replica: LocalServer, primary: LocalServer, root: Admin.Account) =>
  Effect.gen(function* () {
    const run = runOn(replica, root)
    yield* run("SET GLOBAL read_only = ON")
    yield* run("STOP REPLICA")
    // A former primary goes on from its own last write.
    if (replica.flavor === "mariadb") yield* run("SET GLOBAL gtid_slave_pos = @@gtid_current_pos")
    yield* run(changeSource(primary, root))
    yield* run("START REPLICA")
    yield* run("SHOW REPLICA STATUS").pipe(
      Effect.filterOrFail(
        ([status]) => (status?.Replica_IO_Running ?? status?.Slave_IO_Running) === "Yes",
        ([status]) => startFailed(`The replica did not reach its primary: ${status?.Last_IO_Error}`)
      ),
      Effect.retry(Schedule.spaced("25 millis").pipe(Schedule.upTo("1 minute")))
    )
  }).pipe(onLiveClock)

/** Waits until a replica has applied all that its primary has, or without one, all that it has received. */
const catchUp = (replica: LocalServer, primary: LocalServer | undefined, root: Admin.Account) =>
  Effect.gen(function* () {
    const [executed, wait] =
      replica.flavor === "mysql"
        ? ["gtid_executed", "WAIT_FOR_EXECUTED_GTID_SET"]
        : ["gtid_binlog_pos", "MASTER_GTID_WAIT"]
    const [row] = yield* runOn(
      primary ?? replica,
      root
    )(primary ? `SELECT @@GLOBAL.${executed} AS gtids` : "SHOW REPLICA STATUS")
    const gtids = String(row?.gtids ?? row?.Retrieved_Gtid_Set ?? row?.Gtid_IO_Pos ?? "")
    const [waited] = yield* runOn(replica, root)(`SELECT ${wait}('${gtids}', 60) AS late`)
    if (Number(waited?.late) !== 0) return yield* startFailed("The replica did not catch up within a minute.")
  })

export const start = (
  binary: Binary,
  accounts: Admin.Accounts,
  options: Options,
  replicas: number
): Effect.Effect<Replicated, LocalServerError, Scope.Scope> =>
  Effect.gen(function* () {
    const { root } = accounts
    const concurrency = "unbounded"
    let current = 0
    const launch = (member: number) =>
      Server.make(
        binary,
        accounts,
        { ...options, args: [...args(binary.flavor, member), ...(options.args ?? [])] },
        () => (member === current ? [] : ["--read-only"])
      )
    const servers = yield* Effect.all(
      Array.from({ length: replicas + 1 }, (_, member) => launch(member)),
      { concurrency }
    )
    const at = (member: number) => servers[member] as Server.Running
    /** Whom each server has been told to follow. The primary follows itself. */
    const sources = new Map([[0, 0]])
    const rejoin = (member: number) =>
      Effect.gen(function* () {
        const source = current
        if (sources.get(member) === source || !at(member).answers()) return
        yield* follow(at(member), at(source), root)
        sources.set(member, source)
      })
    const rejoinAll = Effect.forEach(servers, (_, member) => rejoin(member), { concurrency, discard: true })
    yield* rejoinAll

    const promote = (server: LocalServer) =>
      Effect.gen(function* () {
        const member = servers.findIndex(({ port }) => port === server.port)
        if (member === -1 || !at(member).answers()) {
          return yield* new LocalServerError({ reason: "invalid", message: "Only a running member can be promoted." })
        }
        const former = at(current).answers() ? at(current) : undefined
        if (member !== current) {
          if (former !== undefined) yield* runOn(former, root)("SET GLOBAL read_only = ON")
          yield* catchUp(server, former, root)
          yield* Effect.forEach(["STOP REPLICA", "RESET REPLICA ALL"], runOn(server, root))
        }
        sources.set((current = member), member)
        yield* runOn(server, root)("SET GLOBAL read_only = OFF")
        yield* rejoinAll
      })
    const [primary, ...others] = servers.map((server, member): LocalServer => ({
      ...server,
      start: Effect.zipRight(server.start, rejoin(member)),
      resume: Effect.zipRight(server.resume, rejoin(member))
    }))
    return { primary: primary as LocalServer, replicas: others, promote }
  })
