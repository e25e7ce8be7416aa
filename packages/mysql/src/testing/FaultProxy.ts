import { Deferred, Duration, Effect, Redacted, type Scope } from "effect"
import { connect, createServer } from "node:net"
import { urlToHttpOptions } from "node:url"
import { host, listen, listenAnywhere } from "./internal/port.js"
import { type Action, FaultProxyError, Faults } from "./internal/proxy/faults.js"
import { type Link, makeLink } from "./internal/proxy/link.js"

export { FaultProxyError }

/**
 * Picks a statement by its SQL: a string that it contains, or an expression that it matches. A prepared statement is
 * met when it is executed, and its SQL has `?` in place of the values. One that is sent as text has the values, and
 * is met with any others in its round trip. TLS and compression hide statements.
 */
export type Pattern = string | RegExp

/** A fault that waits for one statement. */
export interface Trap {
  /** Waits until the fault has struck, and gives the statement's SQL. Fails once that can no longer happen. */
  readonly reached: Effect.Effect<string, FaultProxyError>
}

/** A trap that holds one connection up. The others carry on. */
export interface Hold extends Trap {
  /** Lets through what was held, even if its sender has closed the connection since. */
  readonly release: Effect.Effect<void>
}

/** Counts of the clients' connections. One stops being open when its client closes it, also during a silence. */
export interface Connections {
  readonly open: number
  /** The most that were open at once. */
  readonly peak: number
  /** All that were ever accepted. */
  readonly total: number
}

/** A TCP proxy on a loopback port. It passes everything on until told otherwise. */
export interface FaultProxy {
  readonly host: string
  readonly port: number
  /** The first server's URL, with the proxy's address in it. */
  readonly url: Redacted.Redacted<string>
  readonly connections: Effect.Effect<Connections>
  /** Makes all that servers send arrive this much later, in real time also under TestClock. */
  readonly delay: (duration: Duration.DurationInput) => Effect.Effect<void>
  /** Passes nothing on in either direction, not even a close. New connections are accepted and get no greeting. */
  readonly silence: Effect.Effect<void>
  /** Closes every open connection at both ends, and loses what was on its way. New connections work. */
  readonly cut: Effect.Effect<void>
  /** Shuts the port, so new connections get `ECONNREFUSED`. Open ones carry on. */
  readonly refuse: Effect.Effect<void>
  /** Holds the next matching statement back from the server. */
  readonly hold: (pattern: Pattern) => Effect.Effect<Hold>
  /** Lets the next matching statement run, and holds its reply back from the client. */
  readonly holdReply: (pattern: Pattern) => Effect.Effect<Hold>
  /** Lets the next matching statement run, and cuts its connection in place of the reply. */
  readonly dropReply: (pattern: Pattern) => Effect.Effect<Trap>
  /** Ends every fault, and delivers what a delay, a silence or a hold kept back. */
  readonly heal: Effect.Effect<void, FaultProxyError>
}

const parse = (url: Redacted.Redacted<string>) =>
  Effect.try(() => new URL(Redacted.value(url))).pipe(
    Effect.filterOrFail((parsed) => parsed.hostname !== ""),
    // The parser's own error quotes the URL, password and all.
    Effect.mapError(
      () => new FaultProxyError({ message: "FaultProxy needs a Redacted URL like mysql://user:password@host:port/db." })
    )
  )

const cannotListen = (error: Error) => new FaultProxyError({ message: `FaultProxy cannot listen: ${error.message}` })

/**
 * Starts a proxy in front of a server. Given several, it is a balancer: new connections go to each in turn, starting
 * with the first. They must share an account, as those of `LocalServer.replicated` do.
 */
export const make = (
  server: Redacted.Redacted<string>,
  ...others: ReadonlyArray<Redacted.Redacted<string>>
): Effect.Effect<FaultProxy, FaultProxyError, Scope.Scope> =>
  Effect.gen(function* () {
    const first = yield* parse(server)
    const targets = [first, ...(yield* Effect.forEach(others, parse))]
    const faults = new Faults()
    const links = new Set<Link>()
    const counts = { open: 0, peak: 0, total: 0 }
    const socketOptions = { allowHalfOpen: true, noDelay: true }

    const listener = createServer(socketOptions, (client) => {
      const target = urlToHttpOptions(targets[counts.total++ % targets.length] ?? first)
      const upstream = connect({ ...socketOptions, host: target.hostname ?? host, port: Number(target.port ?? 3306) })
      const link = makeLink(client, upstream, faults)
      links.add(link)
      void link.closed.then(() => links.delete(link))
      counts.peak = Math.max(counts.peak, ++counts.open)
      const gone = () => {
        client.off("end", gone).off("close", gone)
        counts.open--
      }
      client.on("end", gone).on("close", gone)
    })

    const change = (apply: () => void) =>
      Effect.sync(() => {
        apply()
        for (const link of links) link.flush()
      })
    const cut = Effect.promise(() => {
      for (const link of links) link.cut()
      return Promise.all(Array.from(links, (link) => link.closed))
    }).pipe(Effect.asVoid)
    const trap = (action: Action) => (pattern: Pattern) =>
      Effect.sync(() => {
        const trap = faults.arm(action, pattern)
        return { reached: Deferred.await(trap.reached), release: change(() => faults.lift(trap)) }
      })

    let closed = false
    const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
    const refuse = inTurn(Effect.sync(() => void listener.close()))
    const clear = change(() => faults.heal())
    const port = yield* Effect.acquireRelease(Effect.mapError(listenAnywhere(listener), cannotListen), () =>
      Effect.all([Effect.sync(() => (closed = true)), refuse, cut, clear])
    )
    const reopen = Effect.unless(
      Effect.mapError(listen(listener, port), cannotListen),
      () => closed || listener.listening
    )

    const url = new URL(first)
    url.host = `${host}:${port}`
    return {
      host,
      port,
      url: Redacted.make(url.href),
      connections: Effect.sync(() => ({ ...counts })),
      delay: (duration) => change(() => (faults.delayMillis = Duration.toMillis(duration))),
      silence: change(() => (faults.silent = true)),
      cut,
      refuse,
      hold: trap("hold"),
      holdReply: trap("holdReply"),
      dropReply: trap("dropReply"),
      heal: Effect.zipRight(inTurn(reopen), clear)
    }
  })
