// A Galera cluster of MariaDB servers. The tools that copy state between members are not in the server's package, so
// the members start with equal data and skip that step.
import { Effect, Schedule, type Scope } from "effect"
import { existsSync } from "node:fs"
import * as Admin from "./admin.js"
import { type Binary, setting } from "./binary.js"
import { LocalServerError, startFailed } from "./error.js"
import { onLiveClock } from "./liveClock.js"
import { host } from "./port.js"
import * as Server from "./server.js"
import type { LocalServer, Options } from "./types.js"

const folders = ["/usr/lib/galera", "/usr/lib64/galera", "/usr/lib64/galera-4", "/opt/homebrew/lib", "/usr/local/lib"]

const library = Effect.suspend(() => {
  const named = setting("FANOUT_GALERA")
  const found = (named ? [named] : folders.map((folder) => `${folder}/libgalera_smm.so`)).find(existsSync)
  const message = `${named ?? "libgalera_smm.so"} was not found. Install galera-4, or name its library in FANOUT_GALERA.`
  return found ? Effect.succeed(found) : Effect.fail(new LocalServerError({ reason: "binary-missing", message }))
})

const synced = (member: LocalServer, root: Admin.Account) =>
  Admin.query(member.socketPath, root, "SHOW GLOBAL STATUS LIKE 'wsrep_local_state_comment'").pipe(
    Effect.mapError((error) => startFailed(`The server could not join its cluster: ${error.message}`)),
    Effect.filterOrFail(
      ([row]) => row?.Value === "Synced",
      ([row]) => startFailed(`The member did not come online. Its state is ${String(row?.Value)}.`)
    ),
    Effect.retry(Schedule.spaced("50 millis").pipe(Schedule.upTo("1 minute"))),
    onLiveClock
  )

const cannotRestart = (member: LocalServer, root: Admin.Account) =>
  Effect.mapBoth(Admin.query(member.socketPath, root, "SELECT 1"), {
    onSuccess: () => undefined,
    onFailure: () =>
      startFailed("A Galera member cannot be started again, since it could not fetch what it has missed.")
  })

export const start = (
  binary: Binary,
  accounts: Admin.Accounts,
  options: Options
): Effect.Effect<ReadonlyArray<LocalServer>, LocalServerError, Scope.Scope> =>
  Effect.gen(function* () {
    const provider = yield* library
    const ports = yield* Effect.forEach([0, 1, 2], () =>
      Effect.all({ group: Server.freePort, transfer: Server.freePort })
    )
    const launch = ({ group, transfer }: (typeof ports)[number], member: number) => {
      const others = ports.slice(0, member).map((other) => `${host}:${other.group}`)
      return Server.make(binary, accounts, options, [
        `--server-id=${member + 1}`,
        "--binlog-format=ROW",
        "--innodb-autoinc-lock-mode=2",
        "--wsrep-on=ON",
        `--wsrep-provider=${provider}`,
        "--wsrep-sst-method=skip",
        `--wsrep-node-name=member${member + 1}`,
        `--wsrep-node-address=${host}:${group}`,
        `--wsrep-cluster-address=gcomm://${others.join(",")}`,
        `--wsrep-provider-options=gmcast.listen_addr=tcp://${host}:${group};ist.recv_addr=${host}:${transfer};gcache.size=8M`
      ])
    }
    // Each makes its accounts alone, and then starts again as a member.
    const members = yield* Effect.forEach(ports, launch, { concurrency: "unbounded" })
    for (const member of members) yield* Effect.all([member.kill, member.start, synced(member, accounts.root)])
    return members.map((member) => ({ ...member, start: cannotRestart(member, accounts.root) }))
  })
