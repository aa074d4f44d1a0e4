"""Where entries are kept. `reading` and `writing` hold the SQL; `sqlite` and `postgres` connect it to a database."""
