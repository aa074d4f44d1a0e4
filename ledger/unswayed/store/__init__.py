"""Where entries are kept. `tables` and `writing` hold the SQL; `sqlite` and `postgres` connect it to a database."""
