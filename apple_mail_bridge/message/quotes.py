def without_quotes(bodies: list[str]) -> list[str]:
    return list(bodies)
