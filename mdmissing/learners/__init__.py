"""Base learners: the models whose predictions AutoImputer stacks."""
