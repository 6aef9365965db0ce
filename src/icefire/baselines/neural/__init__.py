"""Models that need torch. Nothing here is imported until one is asked for."""
