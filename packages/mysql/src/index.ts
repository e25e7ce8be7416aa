/** A `Database` on MySQL or MariaDB, which also stands in for the client of `@effect/sql-mysql2`. */
export * as Mysql from "./Mysql.js"

/** A `Cluster` of MySQL or MariaDB servers: one primary and its replicas, whichever they are now. */
export * as MysqlCluster from "./MysqlCluster.js"

/** Migrations that are recorded only when they have finished. */
export * as MysqlMigrator from "./MysqlMigrator.js"

/** `Replicas` on MySQL or MariaDB, with a measure of their lag. */
export * as MysqlReplicas from "./MysqlReplicas.js"

/** `Shards` on MySQL or MariaDB servers, with one pool for each server. */
export * as MysqlShards from "./MysqlShards.js"

/** The keys by which rows from several shards are merged in the server's order. */
export * as SortKey from "./SortKey.js"
