# BH from file to file with data.table: adjust_file.R IN OUT. Prints the tool's name.

library(data.table)
setDTthreads(0)
files <- commandArgs(trailingOnly = TRUE)
table <- fread(files[1], showProgress = FALSE)
table[, bh_q := p.adjust(pvalue, "BH")][, bh_rejected := bh_q <= 0.05]
fwrite(table, files[2], showProgress = FALSE)
cat("R data.table ", format(packageVersion("data.table")), "\n", sep = "")
