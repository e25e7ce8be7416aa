// A Galera cluster of MariaDB servers. The tools that copy state between members are not in the server's package, so
// each member starts with equal data and the cluster's current position, and needs no copy.
import { Effect, Schedule, type Scope } from "effect"
import { existsSync } from "node:fs"
import { writeFile } from "node:fs/promises"
import { join } from "node:path"
import * as Admin from "./admin.js"
import { type Binary, setting } from "./binary.js"
import { attempt, LocalServerError, startFailed } from "./error.js"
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

/** Tells a member that is not running that it has all that the founder has. */
const copyPosition = (founder: LocalServer, member: LocalServer, root: Admin.Account) =>
  Effect.gen(function* () {
    const names = "('wsrep_last_committed', 'wsrep_local_state_uuid')"
    const rows = yield* Effect.mapError(
      Admin.query(founder.socketPath, root, `SHOW GLOBAL STATUS WHERE Variable_name IN ${names}`),
      (error) => startFailed(`The first member did not give its position: ${error.message}`)
    )
    const status = Object.fromEntries(rows.map((row) => [row.Variable_name, row.Value])) as Record<string, string>
    const state = `version: 2.1\nuuid: ${status.wsrep_local_state_uuid}\nseqno: ${status.wsrep_last_committed}\n`
    yield* attempt("write a member's position", () => writeFile(join(member.socketPath, "../data/grastate.dat"), state))
  })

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
      return Server.make(binary, accounts, options, () => [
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
    const founder = members[0] as LocalServer
    for (const member of members) {
      yield* member.kill
      if (member !== founder) yield* copyPosition(founder, member, accounts.root)
      yield* Effect.zipRight(member.start, synced(member, accounts.root))
    }
    return members.map((member) => ({ ...member, start: cannotRestart(member, accounts.root) }))
  }).pipe(Server.untilPortsAreFree)
