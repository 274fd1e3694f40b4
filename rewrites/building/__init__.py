"""What rules and passes build their ops with."""
