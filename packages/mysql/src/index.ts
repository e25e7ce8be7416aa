export * as Mysql from "./Mysql.js"
export * as MysqlReplicas from "./MysqlReplicas.js"
export * as MysqlShards from "./MysqlShards.js"
export * as SortKey from "./SortKey.js"
