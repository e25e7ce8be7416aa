// pnpm simulate --seed N --runs N
import { Console, Duration, Effect } from "effect"
import { choice, runCommand, whole } from "../command.js"
import * as Report from "./report.js"
import { simulate } from "./simulate.js"

runCommand(
  "Runs generated programs and faults on FakeServer, and checks promises P1-P11.",
  {
    seed: whole("The same seed gives the same runs. Default 1.", 0, 2 ** 32 - 1),
    runs: whole("How many programs to generate and run. Default 1000.", 1, 1e9),
    clock: choice(
      "test is Effect's TestClock. virtual, the default, is faster and also varies the order of timers.",
      "test",
      "virtual"
    )
  },
  ({ clock = "virtual", runs = 1000, seed = 1 }) => {
    const options = { clock, runs, seed }
    return Effect.matchEffect(Effect.timed(simulate(options)), {
      onSuccess: ([took, covered]) =>
        Effect.as(Console.log(Report.success(covered, options, Duration.toSeconds(took))), true),
      onFailure: (broken) => Effect.as(Console.error(Report.failure(broken, options)), false)
    })
  }
)
