"""Rules that write the ops which have no lowering to loops in terms of those that have one."""
