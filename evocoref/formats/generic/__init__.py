"""Readers of generic tables: CSV, TSV, workbooks and Parquet."""
