"""A sample for trying Seed. Each function has something to simplify."""


def shipping_cost(weight: int, express: bool = False) -> int:
    if weight > 0:
        if express:
            return 10 + weight * 2
        else:
            return 5 + weight
    else:
        raise ValueError("weight must be positive")


def heavy_parcels(weights: list[int]) -> list[int]:
    heavy = []
    for weight in weights:
        if weight > 20:
            heavy.append(weight)
    return heavy


def ships_free(total: int) -> bool:
    if total >= 50:
        return True
    else:
        return False
