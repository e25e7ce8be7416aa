/** Throwaway MySQL and MariaDB servers, each owned by a scope. */
export * as LocalServer from "./LocalServer.js"
