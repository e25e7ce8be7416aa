// What the shared source's Effect 3 names become on Effect 4. A name that is not here keeps its spelling.

/** Modules that moved. */
export const specifiers = [
  [/^@effect\/sql\/Migrator\/FileSystem$/, "effect/sql/MigratorFileSystem"],
  [/^@effect\/sql(\/\w+)?$/, "effect/sql$1"],
  [/^@effect\/experimental(\/Reactivity)?$/, "effect/reactivity$1"],
  [/^@effect\/opentelemetry\/Tracer$/, "@effect/opentelemetry/OtelTracer"],
  [/^@effect\/platform-node\/NodeRuntime$/, "@effect/platform-node-shared/NodeRuntime"]
]

/** Modules of `effect` that have another name. */
export const modules = { Either: "Result", ConfigError: "Config" }

/** Keys of an options object. */
export const keys = { onLeft: "onFailure", onRight: "onSuccess" }

/** `Shims` is shims.ts, for what differs in its arguments or its timing. */
export const members = {
  Array: { getLefts: "Array.getFailures", getRights: "Array.getSuccesses" },
  BigDecimal: { unsafeFromString: "BigDecimal.fromStringUnsafe" },
  Cause: {
    failureOption: "Cause.findErrorOption",
    failureOrCause: "Shims.failureOrCause",
    isDie: "Cause.hasDies",
    isEmpty: "Shims.isEmptyCause",
    isFailure: "Cause.hasFails",
    isInterrupted: "Cause.hasInterrupts",
    isInterruptedOnly: "Cause.hasInterruptsOnly",
    keepDefects: "Shims.keepDefects",
    originalError: "Function.identity",
    parallel: "Cause.combine",
    sequential: "Cause.combine",
    stripFailures: "Shims.stripFailures"
  },
  Clock: { make: "Shims.liveClock" },
  Config: {
    boolean: "Config.Boolean",
    "Config.Wrap": "Config.Wrap",
    duration: "Config.Duration",
    integer: "Config.Int",
    number: "Config.Number",
    redacted: "Config.Redacted",
    string: "Config.String"
  },
  Context: { GenericTag: "Context.Service", Tag: "Context.Service", "Tag.Service": "Context.Service.Shape" },
  Deferred: { await: "Shims.awaitDeferred", unsafeDone: "Deferred.doneUnsafe", unsafeMake: "Shims.makeDeferred" },
  Duration: {
    decode: "Duration.fromInputUnsafe",
    decodeUnknown: "Shims.decodeDuration",
    DurationInput: "Duration.Input",
    greaterThan: "Duration.isGreaterThan",
    lessThan: "Duration.isLessThan",
    unsafeToNanos: "Duration.toNanosUnsafe"
  },
  Effect: {
    async: "Shims.callback",
    catchAll: "Effect.catch",
    catchAllCause: "Effect.catchCause",
    catchAllDefect: "Effect.catchDefect",
    clock: "Shims.clock",
    dieMessage: "Shims.dieMessage",
    "Effect.Context": "Effect.Services",
    "Effect.Error": "Effect.Error",
    "Effect.Success": "Effect.Success",
    either: "Effect.result",
    fork: "Shims.fork",
    forkDaemon: "Shims.forkDaemon",
    Latch: "Latch.Latch",
    makeLatch: "Latch.make",
    makeSemaphore: "Semaphore.make",
    mapErrorCause: "Shims.mapErrorCause",
    mapInputContext: "Effect.updateContext",
    repeatN: "Shims.repeatN",
    Semaphore: "Semaphore.Semaphore",
    tapErrorCause: "Effect.tapCause",
    timeoutFail: "Shims.timeoutFail",
    timeoutTo: "Shims.timeoutTo",
    unless: "Shims.unless",
    unsafeMakeSemaphore: "Semaphore.makeUnsafe",
    withClock: "Shims.withClock",
    yieldNow: "Shims.yieldNow",
    zipLeft: "Effect.tap",
    zipRight: "Effect.andThen"
  },
  Effectable: { Class: "Shims.Committed" },
  Either: {
    Either: "Result.Result",
    filterOrLeft: "Result.filterOrFail",
    fromNullable: "Result.fromNullishOr",
    getLeft: "Result.getFailure",
    getRight: "Result.getSuccess",
    isEither: "Result.isResult",
    isLeft: "Result.isFailure",
    isRight: "Result.isSuccess",
    left: "Result.fail",
    mapLeft: "Result.mapError",
    right: "Result.succeed",
    zipWith: "Shims.zipResults"
  },
  Encoding: {
    decodeBase64Url: "Base64Url.decode",
    decodeBase64UrlString: "Base64Url.decodeString",
    decodeHexString: "Hex.decodeString",
    encodeBase64Url: "Base64Url.encode",
    encodeHex: "Hex.encode"
  },
  ExecutionStrategy: { sequential: "Shims.sequential" },
  Exit: { as: "Shims.exitAs", isInterrupted: "Exit.hasInterrupts" },
  Fiber: { RuntimeFiber: "Fiber.Fiber" },
  FiberId: { none: "Shims.noFiber" },
  Layer: { scoped: "Layer.effect", scopedContext: "Layer.effectContext", unwrapEffect: "Layer.unwrap" },
  Option: { fromNullable: "Option.fromNullishOr" },
  Order: { bigint: "Order.BigInt", number: "Order.Number", string: "Order.String" },
  Predicate: { isNotNullable: "Predicate.isNotNullish", isRecord: "Predicate.isObject" },
  Random: { nextIntBetween: "Shims.nextIntBetween", nextRange: "Random.nextBetween" },
  Schedule: { union: "Shims.eitherSchedule", upTo: "Shims.upTo" },
  Schema: { NonNegativeInt: "Schema.Natural", parseJson: "Schema.fromJsonString", Tuple: "Shims.Tuple" },
  Scope: { CloseableScope: "Scope.Closeable", extend: "Scope.provide" },
  Stream: { catchAll: "Stream.catch", unwrapScoped: "Stream.unwrap" }
}

/** Modules that `effect` itself does not export. */
export const homes = { Base64Url: "effect/encoding/Base64Url", Hex: "effect/encoding/Hex" }

/** Words of comments, which hovers show. */
export const words = [
  [/\b([Aa])n (`?)Either\b/g, "$1 $2Result"],
  [/`Either`/g, "`Result`"],
  [/`Left`/g, "`Failure`"],
  [/`Right`/g, "`Success`"],
  [/@effect\/sql(?![-\w])/g, "effect/sql"],
  [/\bConfig\.redacted\b/g, "Config.Redacted"],
  [/\bEffect\.forkDaemon\b/g, "Effect.forkDetach"]
]
