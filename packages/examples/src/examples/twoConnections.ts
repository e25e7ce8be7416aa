import { Effect } from "effect"
import { ordersSession, stockSession } from "../programs/tables.js"
import { twoConnections } from "../programs/twoConnections.js"
import { count, labelled, scenario } from "../runner/Example.js"

export default scenario({
  name: "two-connections",
  about: "Two statements run side by side under one deadline. The result keeps its order, whichever finishes first.",
  run: Effect.fn(function* (timeline) {
    const [stock, orders] = [yield* stockSession, yield* ordersSession]
    const { finished, paidOrders, totalStock } = yield* timeline.record(twoConnections(stock, orders))
    const events = yield* timeline.events
    const threads = [stock.connectionId, orders.connectionId]
    const states = [yield* stock.state, yield* orders.state]
    return {
      ...labelled(
        [
          ["total stock", totalStock, 11],
          ["paid orders", paidOrders, 2]
        ],
        {
          "the thread ids differ": threads[0] !== threads[1],
          "each was reaped once": threads.every((thread) => count(events, "Reaped", thread) === 1),
          "none is left pending": states.every((state) => state === "Idle") && count(events, "Cleanup") === 0
        }
      ),
      details: { threads, finishingOrder: finished.map((session) => (session === stock ? "stock" : "orders")) },
      captions: { statements: [`total stock → ${totalStock}`, `paid orders → ${paidOrders}`], budget: "2 seconds" }
    }
  })
})
