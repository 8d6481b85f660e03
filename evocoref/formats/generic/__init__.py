"""Tables of no known platform: CSV, TSV, workbooks and Parquet."""
