// Every connection logs in through here, so each gets fresh credentials.
import type { Driver } from "@effect-fanout/core/internal"
import { Cause, Duration, Effect, Predicate, Redacted } from "effect"
import type { ConnectionOptions } from "mysql2"
import type { Settings } from "../config/settings.js"
import { lost } from "./failure.js"
import { skipTlsUnlessOffered } from "./optionalTls.js"
import { Wire } from "./wire.js"

/** The provider's own error may quote a secret, so it is passed on in a form that does not print. */
const providerFailed = (cause: Cause.Cause<unknown>): Driver.Failure => {
  const failure = lost("CREDENTIALS_FAILED: the credentials effect failed", "The credentials effect failed.")
  Object.assign(failure.cause as Error, { providerError: Redacted.make(Cause.squash(cause)) })
  return failure
}

const malformed = (): Driver.Failure => ({
  ...lost(
    "CREDENTIALS_INVALID: credentials must give a Redacted password, and may give a username",
    "The credentials effect gave something else than credentials."
  ),
  lasting: true
})

const toOptions = (given: unknown): Effect.Effect<ConnectionOptions, Driver.Failure> => {
  const { password: secret, user: misspelt, username: user } = Object(given) as Record<string, unknown>
  const password: unknown = Redacted.isRedacted(secret) ? Redacted.value(secret) : undefined
  if (!Predicate.isString(password)) return Effect.fail(malformed())
  if (user === undefined && misspelt === undefined) return Effect.succeed({ password })
  return Predicate.isString(user) ? Effect.succeed({ password, user }) : Effect.fail(malformed())
}

const fetchCredentials = ({
  connectTimeout,
  credentials
}: Settings): Effect.Effect<ConnectionOptions, Driver.Failure> =>
  credentials === undefined
    ? Effect.succeed({})
    : Effect.matchCauseEffect(credentials, {
        onFailure: (cause) => Effect.fail(providerFailed(cause)),
        onSuccess: toOptions
      }).pipe(
        // It ends before the limit on the whole login does, so that the error can name the cause.
        Effect.timeoutFail({
          duration: Duration.toMillis(connectTimeout) * 0.9,
          onTimeout: () =>
            lost("CREDENTIALS_TIMEOUT: the credentials effect did not finish", "The credentials effect did not finish.")
        })
      )

/** Connects and logs in. `own` is given the wire before it connects. */
export const logIn = (
  settings: Settings,
  options: ConnectionOptions,
  own: (wire: Wire) => void
): Effect.Effect<Wire, Driver.Failure> =>
  Effect.flatMap(fetchCredentials(settings), (credentials) =>
    Wire.open({ ...options, ...credentials }, (wire) => {
      if (settings.tlsIsOptional) skipTlsUnlessOffered(wire.connection)
      own(wire)
    })
  )
