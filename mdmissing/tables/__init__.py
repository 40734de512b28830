"""The table layer: frames in and out, column types, the schema and the base imputer."""
