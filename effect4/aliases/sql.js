export * from "effect/sql"
export * as Statement from "./Statement.js"
