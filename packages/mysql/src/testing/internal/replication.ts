import { Effect, Schedule } from "effect"
import * as Admin from "./admin.js"
import type { Flavor } from "./binary.js"
import { type LocalServerError, startFailed } from "./error.js"
import { onLiveClock } from "./liveClock.js"
import type { LocalServer } from "./types.js"

/** Server options for one member of a group. Member 0 is the primary. */
export const args = (flavor: Flavor, member: number): ReadonlyArray<string> => [
  `--server-id=${member + 1}`,
  "--log-bin=binlog",
  "--binlog-format=ROW",
  ...(flavor === "mysql" ? ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"] : []),
  ...(member > 0 ? ["--read-only", "--relay-log=relay", "--relay-log-recovery"] : [])
]

const changeSource = ({ flavor, host, port }: LocalServer, { password, user }: Admin.Account) =>
  flavor === "mysql"
    ? `CHANGE REPLICATION SOURCE TO SOURCE_HOST = '${host}', SOURCE_PORT = ${port}, SOURCE_USER = '${user}',
       SOURCE_PASSWORD = '${password}', SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 86400,
       SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1`
    : `CHANGE MASTER TO MASTER_HOST = '${host}', MASTER_PORT = ${port}, MASTER_USER = '${user}',
       MASTER_PASSWORD = '${password}', MASTER_CONNECT_RETRY = 1, MASTER_USE_GTID = slave_pos`

/** Points a replica at its primary, and waits until it is connected. */
export const follow = (
  replica: LocalServer,
  primary: LocalServer,
  root: Admin.Account
): Effect.Effect<void, LocalServerError> =>
  Effect.gen(function* () {
    const run = (sql: string) =>
      Effect.mapError(Admin.query(replica.socketPath, root, sql), (error) =>
        startFailed(`Could not start replication: ${error.code}`)
      )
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
