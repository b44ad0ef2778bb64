"""Convert a measurement from inches to centimetres."""


def convert_inches_to_centimetres(inches: float) -> float:
    """Convert a measurement from inches to centimetres."""
    return inches * 2.54
