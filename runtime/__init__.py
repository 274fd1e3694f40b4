"""What programs mean: the engines, which run IR as it is given."""
