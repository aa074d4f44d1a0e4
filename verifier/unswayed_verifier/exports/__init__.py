"""An export: the whole ledger as Parquet that verifies alone. docs/format.md gives its layout."""
