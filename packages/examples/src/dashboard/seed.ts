import { Database } from "@effect-fanout/core"
import { Array, Effect } from "effect"

const products = [
  { id: 1, title: "Tea", price: 450, units: 7 },
  { id: 2, title: "Coffee", price: 900, units: 4 },
  { id: 3, title: "Honey", price: 750, units: 0 },
  { id: 4, title: "Bread & jam", price: 380, units: 12 },
  { id: 5, title: "Cocoa", price: 620, units: 31 }
]

const orders = Array.makeBy(120, (n) => ({
  product: 1 + (((n * n) % 11) % 5),
  qty: 1 + (n % 3),
  status: n % 8 === 0 ? "draft" : n % 3 === 0 ? "paid" : "shipped",
  placed: `2024-04-0${1 + (Math.floor(Math.sqrt(n * 5)) % 7)}`
}))

const reviews = [2, 3, 9, 24, 41].flatMap((total, index) => Array.replicate({ stars: index + 1 }, total))

/** Creates a week of a small shop's made-up trade. */
export const seed: Effect.Effect<void, Error, Database.Database> = Effect.gen(function* () {
  const sql = yield* Database.Database
  yield* sql`CREATE TABLE products (id INT PRIMARY KEY, title VARCHAR(40), price INT, units INT)`
  yield* sql`CREATE TABLE orders (id SERIAL, product INT, qty INT, status VARCHAR(10), placed DATE)`
  yield* sql`CREATE TABLE reviews (id SERIAL, stars INT)`
  yield* sql`INSERT INTO products ${sql.insert(products)}`
  yield* sql`INSERT INTO orders ${sql.insert(orders)}`
  yield* sql`INSERT INTO reviews ${sql.insert(reviews)}`
})
