export * as Mysql from "./Mysql.js"
export * as MysqlReplicas from "./MysqlReplicas.js"
