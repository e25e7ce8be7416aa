import type { Verdict } from "../../Verdict.js"

/** One verdict for several writes. It is `Unknown` unless all that were sent ended alike. */
export const overall = (verdicts: ReadonlyArray<Verdict>): Verdict => {
  const sent = verdicts.filter(({ _tag }) => _tag !== "NotSent")
  const last = sent.at(-1) ?? { _tag: "NotSent" }
  const alike = (last._tag === "Completed" ? verdicts : sent).every(({ _tag }) => _tag === last._tag)
  return alike || last._tag === "Unknown" ? last : { _tag: "Unknown" }
}
