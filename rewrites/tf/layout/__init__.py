"""Data formats and transposes at the tf level, for programs that must stay in that dialect."""
