// A diagnosis is about its own statement. Each one on the fake waits for a "table" that is its entry in the log.
import { Duration } from "effect"
import type { Evidence } from "../evidence.js"

export const diagnosesAreTrue = ({ journal, scenario, sent }: Evidence): void => {
  for (const { block, works } of journal.expiries.values()) {
    const blamed = new Set<string>()
    for (const { diagnosis: why, work } of works) {
      const expect = (holds: boolean, what: string) =>
        journal.expect("diagnosis", holds, `${work.statement} under ${block.step._tag} ${block.id} ${what}`)
      expect(why !== undefined, "got no diagnosis")
      expect(work.connection !== undefined || Duration.isZero(work.time.running), "ran without being sent")
      if (why?._tag === "PoolBusy") {
        const { holders } = why
        const fits = holders.length > 0 && holders.length <= scenario.pool.maxConnections
        expect(
          fits && holders.every(({ connection }) => connection === (work.connection ?? connection)),
          "has the wrong holders"
        )
      }
      if (why?._tag !== "RowLock") continue
      const call = journal.calls.get(Number(work.branch?.split("b").at(-1)))
      const isItsOwn = sent.some(
        (one) =>
          String(one.id) === why.table &&
          one.sql.split(" ")[0] === work.statement?.split(" ")[0] &&
          (call?.named !== true || one.call === call)
      )
      const key = JSON.stringify([work.database, work.connection, why.table])
      expect(work.phase === "running" && isItsOwn && !blamed.has(key), `was given the cause of entry ${why.table}`)
      blamed.add(key)
    }
  }
}
