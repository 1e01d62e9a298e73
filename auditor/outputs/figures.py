"""Numbers as readers see them. A p-value is always rounded up, so that it never overstates."""

from decimal import ROUND_CEILING, Context, Decimal

_NAMED = {6: "a million", 7: "10 million", 8: "100 million", 9: "a billion"}


def rounded_up(p_value: float) -> str:
    """To two significant digits."""
    # By way of its shortest decimal form: the float nearest to 0.0001 lies a little above it.
    value = Context(prec=2, rounding=ROUND_CEILING).create_decimal(str(p_value)).normalize()
    return f"{value:f}" if value >= Decimal("0.0001") else f"{value:.1e}"


def exponent(p_value: float) -> int:
    """Of the smallest power of ten that is no smaller than the p-value."""
    value = Decimal(str(p_value))
    return value.adjusted() + (value > Decimal(1).scaleb(value.adjusted()))


def power_of_ten(p_value: float) -> float:
    return float(f"1e{exponent(p_value)}")


def odds(chance: float) -> str:
    """Such as "1 in 10,000". Nothing past a billion is spelled out: by then other mistakes are likelier."""
    tries = int(1 / max(Decimal(str(chance)), Decimal("1e-9")))
    names = {10**power: name for power, name in _NAMED.items()}
    return f"1 in {names.get(tries, f'{tries:,}')}"
