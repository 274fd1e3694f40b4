"""What MHLO's ops compute."""
