# What each column is for. Correct whatever is wrong: the environment and `warehouse investigate` follow this file.
#   date        when a row happened; or dated_by, the reference whose table has that date. With neither, no figures.
#   references  column: table, or column: [table, column] where that is not the table's key
#   measures    numbers to add up, the main one first     dimensions  what to break them down by
#   personal    never a segment in a report, and hidden from an agent on the real data
version: 1
name: warehouse_shop
tables:
  customers:
    key: [customer_id]
    dimensions: [region]
    personal: [full_name, email]
  orders:
    key: [order_id]
    date: ordered_on
    references: {customer_id: customers}
    measures: [amount]
    dimensions: [channel]
