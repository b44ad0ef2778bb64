"""Convert inches to centimetres."""

CENTIMETRES_PER_INCH = 2.54


def inches_to_centimetres(inches: float) -> float:
    """Convert inches to centimetres."""
    return inches * CENTIMETRES_PER_INCH
