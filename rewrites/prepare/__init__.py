"""The steps of `xhlo-prepare`, which make one plain function of a dump."""
