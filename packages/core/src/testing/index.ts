/** Several scripted servers that replicate from each other, for tests of failovers and lag. */
export * as FakeCluster from "./FakeCluster.js"

/** A scripted server that lives on the Effect Clock, for tests that need no database. */
export * as FakeServer from "./FakeServer.js"
