import { MysqlMigrator } from "@effect-fanout/mysql"
import { SqlClient } from "effect/sql"

const step = (statement: string) => SqlClient.SqlClient.use((sql) => sql.unsafe(statement))

/** MySQL cannot undo DDL, so each migration has one such statement. Instances that start together take turns. */
export const Migrated = MysqlMigrator.layer({
  loader: MysqlMigrator.fromRecord({
    "1_accounts": step(`CREATE TABLE accounts (
      id VARCHAR(40) PRIMARY KEY,
      balance BIGINT NOT NULL CHECK (balance >= 0))`),
    "2_transfers": step(`CREATE TABLE transfers (
      id BIGINT AUTO_INCREMENT PRIMARY KEY,
      payer VARCHAR(40) NOT NULL,
      payee VARCHAR(40) NOT NULL,
      cents BIGINT NOT NULL,
      FOREIGN KEY (payer) REFERENCES accounts (id),
      FOREIGN KEY (payee) REFERENCES accounts (id))`),
    "3_first_accounts": step("INSERT INTO accounts VALUES ('ada', 100000), ('alan', 100000), ('grace', 100000)")
  })
})
