"""Multiple imputation: draws, completed tables and pooling."""
