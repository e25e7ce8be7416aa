// A MySQL group whose members talk over their ordinary ports.
import { Effect, Schedule, type Scope } from "effect"
import { randomUUID } from "node:crypto"
import * as Admin from "./admin.js"
import type { Binary } from "./binary.js"
import { type LocalServerError, startFailed } from "./error.js"
import { onLiveClock } from "./liveClock.js"
import * as Server from "./server.js"
import type { LocalServer, Options } from "./types.js"

const args = (name: string, member: number, multiPrimary: boolean): ReadonlyArray<string> => [
  `--server-id=${member + 1}`,
  "--log-bin=binlog",
  "--relay-log=relay",
  "--gtid-mode=ON",
  "--enforce-gtid-consistency=ON",
  "--read-only",
  "--report-host=127.0.0.1",
  // The group reports on itself through these tables. Their instruments and histories only cost memory.
  "--performance-schema=ON",
  "--performance-schema-instrument=%=OFF",
  "--performance-schema-digests-size=0",
  "--performance-schema-error-size=0",
  "--performance-schema-events-statements-history-long-size=0",
  "--plugin-load-add=group_replication.so",
  `--group-replication-group-name=${name}`,
  "--group-replication-communication-stack=MYSQL",
  "--group-replication-start-on-boot=OFF",
  "--group-replication-recovery-get-public-key=ON",
  "--group-replication-message-cache-size=128M",
  "--group-replication-member-expel-timeout=0",
  `--group-replication-single-primary-mode=${multiPrimary ? "OFF" : "ON"}`
]

const addressOf = ({ host, port }: LocalServer) => `${host}:${port}`

/** Does nothing on a member that is online. One that the group has expelled leaves and joins again. */
const join = (member: LocalServer, all: ReadonlyArray<LocalServer>, root: Admin.Account, founds: boolean) =>
  Effect.gen(function* () {
    const run = (sql: string) =>
      Effect.mapError(Admin.query(member.socketPath, root, sql), (error) =>
        startFailed(`The server could not join its group: ${error.message}`)
      )
    const state = Effect.map(
      run(
        "SELECT member_state AS state FROM performance_schema.replication_group_members WHERE member_id = @@server_uuid"
      ),
      ([row]) => row?.state
    )
    if ((yield* state) === "ONLINE") return
    yield* run("STOP GROUP_REPLICATION")
    yield* run(
      `SET GLOBAL group_replication_local_address = '${addressOf(member)}',
       GLOBAL group_replication_group_seeds = '${all.map(addressOf).join(",")}',
       GLOBAL group_replication_bootstrap_group = ${founds ? "ON" : "OFF"}`
    )
    yield* run(
      `CHANGE REPLICATION SOURCE TO SOURCE_USER = '${root.user}', SOURCE_PASSWORD = '${root.password}'
       FOR CHANNEL 'group_replication_recovery'`
    )
    yield* run("START GROUP_REPLICATION")
    yield* run("SET GLOBAL group_replication_bootstrap_group = OFF")
    yield* state.pipe(
      Effect.filterOrFail(
        (now) => now === "ONLINE",
        (now) => startFailed(`The member did not come online. Its state is ${String(now)}.`)
      ),
      Effect.retry(Schedule.spaced("50 millis").pipe(Schedule.upTo("1 minute")))
    )
  }).pipe(
    // The group turns a member away while it takes in another, or until it has expelled the member's former self.
    Effect.retry(Schedule.spaced("500 millis").pipe(Schedule.upTo("2 minutes"))),
    onLiveClock
  )

export const start = (
  binary: Binary,
  accounts: Admin.Accounts,
  options: Options,
  multiPrimary: boolean
): Effect.Effect<ReadonlyArray<LocalServer>, LocalServerError, Scope.Scope> =>
  Effect.gen(function* () {
    const name = randomUUID()
    const launch = (member: number) =>
      Server.make(
        binary,
        accounts,
        { ...options, args: [...args(name, member, multiPrimary), ...(options.args ?? [])] },
        () => ["--super-read-only"]
      )
    const members = yield* Effect.forEach([0, 1, 2], launch, { concurrency: "unbounded" })
    yield* Effect.forEach(members, (member, index) => join(member, members, accounts.root, index === 0))
    return members.map((member) => ({
      ...member,
      start: Effect.zipRight(member.start, join(member, members, accounts.root, false))
    }))
  })
