"""BH from file to file with polars: adjust_file.py IN OUT. Prints the tool's name."""

import sys

import polars as pl

if __name__ == "__main__":
    table = pl.read_csv(sys.argv[1])
    n = table.height
    order = table["pvalue"].arg_sort(descending=True)
    ranks = pl.int_range(n, 0, -1, eager=True)
    descending = (table["pvalue"].gather(order) * n / ranks).cum_min()
    q = pl.zeros(n, eager=True).scatter(order, descending)
    table.with_columns(bh_q=q, bh_rejected=q <= 0.05).write_csv(sys.argv[2])
    print("polars", pl.__version__)
