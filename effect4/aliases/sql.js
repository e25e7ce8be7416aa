export * from "effect/sql"
export * as Statement from "./Statement.js"
export * as SqlError from "./errors.js"
