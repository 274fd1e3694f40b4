"""Rules and steps that turn quantised programs into arithmetic on integers and floats."""
