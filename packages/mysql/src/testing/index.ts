/** A TCP proxy that puts network faults between a client and its server. */
export * as FaultProxy from "./FaultProxy.js"

/** Throwaway MySQL and MariaDB servers, each owned by a scope. */
export * as LocalServer from "./LocalServer.js"
