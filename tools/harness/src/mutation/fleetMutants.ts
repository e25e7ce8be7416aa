// Faults to plant in clusters and shards, each of which the simulation of a fleet must find.
import type { Mutant } from "./mutants.js"

export const fleetMutants: ReadonlyArray<Mutant> = [
  {
    name: "the first server stays the primary",
    file: "cluster/roles.js",
    from: "let writable = nodes.filter((node) => node.isWritable)",
    to: "let writable = nodes.slice(0, 1)"
  },
  {
    name: "one of two primaries gets writes",
    file: "cluster/roles.js",
    from: "if (writable.length > 1)",
    to: "if (false)"
  },
  {
    name: "a write whose reply was lost is sent again",
    file: "statement/replies.js",
    from: "changedNothing(proof) && (",
    to: 'failure.fate === "lost" || changedNothing(proof) && ('
  },
  {
    name: "a server that is behind answers after a position",
    file: "cluster/gate.js",
    from: "isPrimary : covers(",
    to: "isPrimary : true || covers("
  },
  {
    name: "a position leaves out the last write",
    file: "cluster/writes.js",
    from: "this.numbered = union(this.numbered, gtids, slack)",
    to: "void 0"
  },
  {
    name: "a shard's replicas ignore its position",
    file: "shards/members.js",
    from: "after !== undefined && { after }",
    to: "{}"
  },
  {
    name: "every branch runs on the first shard",
    file: "shards/set.js",
    from: "run: ({ shard }) => selection.enter(shard, run)",
    to: "run: ({ shard }) => selection.enter(shards[0], (db) => run(db, shard.name))"
  },
  {
    name: "a write leaves its transaction for another shard",
    file: "routing/route.js",
    from: "outlives === undefined || !mayRollBack(outlives)",
    to: "true"
  },
  { name: "a partial result hides what is missing", file: "shards/gather.js", from: "missing.push(", to: "void (" },
  {
    name: "a shard that missed a page loses its rows",
    file: "shards/paging/page.js",
    from: "answered.has(index) && !isFurther",
    to: "!isFurther"
  },
  {
    name: "a merge asks each shard for too few rows",
    file: "shards/merge.js",
    from: "ordered(keys, slice.end)",
    to: "ordered(keys, Math.ceil(slice.end / 2))"
  },
  { name: "a stream gives ties in the wrong order", file: "shards/lanes.js", from: "lane - rival", to: "rival - lane" },
  {
    name: "a group keeps only one shard's part",
    file: "shards/aggregate/groups.js",
    from: "absorb(plan.measures, known, group)",
    to: "void 0"
  }
]
