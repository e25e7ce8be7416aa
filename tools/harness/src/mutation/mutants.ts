// Faults to plant in core, each of which the simulation must find.

export interface Mutant {
  readonly name: string
  /** In core's `dist/internal`. */
  readonly file: string
  /** Text that occurs once in the file, and what takes its place. */
  readonly from: string
  readonly to: string
}

const mutant = (name: string, file: string, from: string, to: string): Mutant => ({ name, file, from, to })

export const mutants: ReadonlyArray<Mutant> = [
  mutant(
    "an answer is handed out after the deadline",
    "statement/execution.js",
    "expired(this.caller) === undefined",
    "true"
  ),
  mutant(
    "statements are sent after the deadline",
    "deadline/caller.js",
    "export const expired = ",
    "export const expired = () => undefined; const unused = "
  ),
  mutant("a KILL is not repeated", "statement/cancellation.js", "Effect.sleep(pauseAfter(tries))", "Effect.never"),
  mutant(
    "a closed connection gets no KILL",
    "statement/cancellation.js",
    'answered || this.policy._tag === "finish"',
    "true"
  ),
  mutant(
    "a connection is reused with a KILL in doubt",
    "statement/cancellation.js",
    '(kill === "none" || kill === "acknowledged")',
    "true"
  ),
  mutant("rows are trusted after a KILL", "statement/cancellation.js", 'return this.kill !== "none"', "return false"),
  mutant(
    "a lost reply counts as a failure",
    "outcome/verdict.js",
    '"NotSent" : "Unknown";\n    if (kind',
    '"NotSent" : "NotApplied";\n    if (kind'
  ),
  mutant(
    "every error counts as proof of failure",
    "outcome/verdict.js",
    'whole && (proof === "refused" || proof === "undone")',
    "whole"
  ),
  mutant("a session's state is not reset", "pool/pool.js", "!connection.dirty && ", ""),
  mutant("an open transaction goes back to the pool", "pool/pool.js", "&& !link.inTransaction ", ""),
  mutant(
    "a transaction goes on after a deadlock",
    "transaction/savepoint.js",
    "this.refuse(closed(`${what}",
    "void (closed(`${what}"
  ),
  mutant(
    "a transaction commits an abandoned write",
    "transaction/savepoint.js",
    'this.refuse(closed("A write',
    'void (closed("A write'
  ),
  mutant(
    "a failed implicit commit goes unnoticed",
    "transaction/savepoint.js",
    "hadWritten && mayFailACommit",
    "false && mayFailACommit"
  ),
  mutant("DDL in a transaction is killed", "statement/execution.js", "mustFinish ? toTheEnd", "false ? toTheEnd"),
  mutant("a stream never pauses its server", "statement/rowBuffer.js", "flow?.pause()", "void 0"),
  mutant(
    "the pool opens one connection too many",
    "pool/supply.js",
    "size < this.background.settings.maxConnections",
    "size <= this.background.settings.maxConnections"
  ),
  mutant(
    "an overloaded queue stays first in, first out",
    "pool/policy/queuePolicy.js",
    "const overloaded = ",
    "return oldest; const overloaded = "
  ),
  mutant("a demoted primary is never left", "statement/replies.js", "home.demoted(connection)", "void 0"),
  mutant("a dead server gets a login for each caller", "server/logins.js", "if (over <= 0)", "if (true)"),
  mutant(
    "callers wait for a silent server",
    "server/server.js",
    "silence.millis >= Math.min(budget, connectTimeout)",
    "false"
  ),
  mutant(
    "a shared connection is reused before all is answered",
    "statement/sharing/trip.js",
    "--this.unreleased === 0",
    "--this.unreleased === 1"
  ),
  mutant(
    "a KILL is sent while a read that is wanted runs",
    "statement/sharing/trip.js",
    "this.head?.isWanted === false && this.stop()",
    "this.stop()"
  ),
  mutant("wanted reads stay behind one that is killed", "statement/sharing/trip.js", "unanswered.slice(1)", "[]"),
  mutant(
    "the ledger reads instead of fencing",
    "ledger/resolver.js",
    'if (found !== "Absent")',
    'if (found === "Absent" && id.whole) return "NotApplied"; else'
  ),
  mutant("the ledger gives up at once", "ledger/resolver.js", "const budget = 30_000", "const budget = 0"),
  mutant(
    "a change that the server reports is ignored",
    "statement/replies.js",
    "connection.dirty ||= reply.effects?.changedSession === true;",
    ""
  ),
  mutant("a write follows a BEGIN that failed", "transaction/transaction.js", "savepoint.failToBegin(fault)", "fault"),
  mutant("a batch goes on after a failure", "transaction/sequence.js", "stopAfter(at);", ";"),
  mutant(
    "a lost batch counts as rolled back",
    "transaction/transaction.js",
    "hasFailed && !(commit.sent && savepoint.transaction.hasWritten)",
    "hasFailed"
  ),
  mutant("db.once runs a repeat", "ledger/once.js", "if (!claimed)", "if (false)")
]
