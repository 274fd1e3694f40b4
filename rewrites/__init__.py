"""What changes programs. `passes.py` lists every pass, and says which of these folders it runs."""
