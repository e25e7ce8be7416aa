// The attributes of a statement's span: the stock client's, and OpenTelemetry's stable ones for databases.
import { Cause, Exit, Option, type Tracer } from "effect"
import type * as Driver from "../driver/driver.js"
import type { Trace } from "../deadline/trace.js"
import * as HostSql from "../host/sql.js"
import { type Attributes, stockSpans } from "../host/telemetry.js"
import { isFault, refine } from "../outcome/errors.js"
import { masked } from "../sql/masked.js"
import type { Spec } from "./spec.js"

export const spanOptions = { kind: "client", captureStackTrace: false } as const

export const spanAttributes = (spec: Spec, method: string): Attributes => ({
  ...spec.target.attributes,
  [stockSpans.methodAttribute]: method,
  "db.query.text": masked(spec.request.sql)
})

/** What is known once the span's work has its connection. */
export const describeServer = (span: Tracer.AnySpan | undefined, link: Driver.Link, trace: Trace | undefined): void => {
  if (span?._tag !== "Span") return
  if (link.serverFlavor === "mariadb") span.attribute("db.system.name", "mariadb")
  trace?.connected(span)
}

export const describeEnd = (span: Tracer.Span, exit: Exit.Exit<unknown, unknown>): void => {
  const fault = Exit.isFailure(exit) ? refine(Option.getOrUndefined(Cause.failureOption(exit.cause))) : undefined
  if (!isFault(fault)) return
  const error = fault._tag === "OutcomeUnknown" ? fault.cause : fault
  const code = error._tag === "SqlError" ? error.errno?.toString() : undefined
  if (code !== undefined) span.attribute("db.response.status_code", code)
  span.attribute("error.type", code ?? (fault._tag === "SqlError" ? HostSql.kindOf(fault) : fault._tag))
}
