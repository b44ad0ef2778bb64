"""Total a column of a table."""

from decimal import Decimal, InvalidOperation


def total_column(rows: list[dict], column: str) -> float:
    """Total a column of a table."""
    total = Decimal(0)
    for row in rows:
        if column not in row:
            raise ValueError(f"Missing column: {column}")
        if row[column] in (None, ""):
            continue
        try:
            total += Decimal(str(row[column]))
        except InvalidOperation:
            raise ValueError(f"Not a number: {row[column]!r}") from None
    return float(total)
