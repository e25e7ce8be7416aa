import { Database, type Timeline } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import { Effect } from "effect"
import { checkout } from "../programs/checkoutOnce.js"
import { type Example, versionOf } from "../runner/Example.js"

const attempt = (title: string, commit: string) =>
  ["BEGIN", "claim the key", "debit the account", "add the payment", "store the receipt", commit].map(
    (step) => `${title} ${step}`
  )

/** The checkouts' own statements, in order. */
const steps = [
  ...attempt("1.", "COMMIT: its reply is lost"),
  ...["2. BEGIN", "2. claim the key: it is taken", "2. read the first receipt", "2. end, with nothing written"],
  ...attempt("3.", "COMMIT: lost on its way"),
  ...attempt("retry:", "COMMIT")
]

const isLedgers = ({ detail }: Timeline.Event) => detail === "ledger"

export default {
  name: "checkout-once",
  about:
    "A checkout loses the reply to its COMMIT, and is then sent again. Another loses the COMMIT itself. " +
    "The ledger finds out which went through, so each customer gets a receipt and is charged once.",
  ownServers: true,
  run: Effect.fn(function* ({ timeline }) {
    const { url } = yield* LocalServer.make()
    const observer = yield* Mysql.make({ url })
    yield* observer`CREATE TABLE accounts (id INT PRIMARY KEY, cents INT NOT NULL)`
    yield* observer`CREATE TABLE payments (id INT AUTO_INCREMENT PRIMARY KEY, account INT, cents INT)`
    yield* observer`INSERT INTO accounts VALUES (1, 10000), (2, 10000), (3, 10000)`
    const proxy = yield* FaultProxy.make(url)
    const db = yield* Mysql.make({ url: proxy.url, ledger: true })
    const pay = (account: number) =>
      Effect.provideService(checkout({ key: "basket", account, cents: 2500 }), Database.Database, db)
    const payAndLook = Effect.fn(function* (title: string, account: number) {
      const { payment } = yield* timeline.record(pay(account))
      const payments = yield* observer<{ id: number }>`SELECT id FROM payments WHERE account = ${account}`
      const [left] = yield* observer<{ cents: number }>`SELECT cents FROM accounts WHERE id = ${account}`
      const once = payments.length === 1 && payments[0]?.id === payment && left?.cents === 7500
      return { title, once, row: [title, payment, payments.length, left?.cents] }
    })

    // The first checkout creates the ledger's table, which a running service has already.
    yield* pay(1)
    yield* proxy.dropReply("COMMIT")
    const replyLost = yield* payAndLook("the reply to COMMIT is lost", 2)
    const repeated = yield* payAndLook("the customer sends it again", 2)
    const commit = yield* proxy.hold("COMMIT")
    yield* Effect.forkScoped(Effect.zipRight(commit.reached, proxy.cut))
    const commitLost = yield* payAndLook("the COMMIT itself is lost", 3)
    yield* timeline.settled

    const cases = [replyLost, repeated, commitLost]
    const sent = (yield* timeline.events).filter(({ _tag }) => _tag === "Sent")
    const own = sent.filter((event) => !isLedgers(event))
    return {
      columns: ["case", "receipt", "payments", "left of 10000"],
      rows: cases.map(({ row }) => row),
      checks: {
        ...Object.fromEntries(cases.map(({ once, title }) => [`${title}: charged once, with its receipt`, once])),
        "only the checkout whose COMMIT was lost ran again": own.length === steps.length
      },
      captions: {
        statements: sent.map((event) =>
          isLedgers(event) ? "ledger: did it commit?" : (steps[own.indexOf(event)] ?? "")
        )
      },
      serverVersion: yield* versionOf(observer)
    }
  })
} satisfies Example
