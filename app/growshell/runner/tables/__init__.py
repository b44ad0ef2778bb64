"""CSV, TSV, workbooks and JSON as rows, read in one place for every capability."""

from growshell.runner.tables.reading import read_table
from growshell.runner.tables.shapes import Column, file_kind, shape_of
from growshell.runner.tables.writing import write_rows

__all__ = ["Column", "file_kind", "read_table", "shape_of", "write_rows"]
