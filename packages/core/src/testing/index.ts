/** A scripted server that lives on the Effect Clock, for tests that need no database. */
export * as FakeServer from "./FakeServer.js"
