// `pnpm soak`
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Console, Effect } from "effect"
import { choice, runCommand, whole } from "../command.js"
import { report } from "./report.js"
import { soak } from "./soak.js"

runCommand(
  "Runs a mixed load on a real server under faults, and checks what became of it.",
  {
    seed: whole("Fixes the load and the faults. Default 1.", Number.MIN_SAFE_INTEGER),
    seconds: whole("Stops after this long. Default 30, unless --operations is given.", 1),
    operations: whole("Stops after this many operations.", 1),
    server: choice("mysql or mariadb. Default: the first in FANOUT_SERVERS, or whichever is found.", "mysql", "mariadb"),
    ledger: choice("on, the default, or off. Without the ledger there is no db.once either.", "on", "off")
  },
  ({ ledger = "on", operations, seconds, seed = 1, server: flavor }) =>
    Effect.gen(function* () {
      const server = yield* LocalServer.make({ flavor })
      yield* Console.log(`Soaking ${server.flavor} with seed ${seed}, and the ledger ${ledger}`)
      const result = yield* soak(server, {
        seed,
        seconds: seconds ?? (operations === undefined ? 30 : Infinity),
        operations: operations ?? Infinity,
        faults: true,
        ledger: ledger === "on",
        patience: "60 seconds"
      })
      yield* Console.log(report(result))
      return result.tally.breaches.size === 0
    }).pipe(Effect.scoped)
)
