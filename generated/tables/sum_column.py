"""Sum a column of a table."""


def sum_column(rows: list[dict], column: str) -> float:
    """Sum a column of a table."""
    return sum(row[column] for row in rows)
