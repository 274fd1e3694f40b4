"""The laws of the ops that only move data. They hold for all element types."""
