"""How programs change: the rule driver, the rule library by topic, and the passes."""
