# Writes the table that `cargo xtask validate --voom` reads. Needs Bioconductor's edgeR and limma.
#
# All columns of COUNTS are replicates of one condition, so two groups drawn from them differ only
# by noise. Discarding reads at random from one group then gives some genes a known fold change.

usage <- "usage: Rscript voom_runs.R COUNTS.csv[.gz] RUNS OUT.csv"

group_size <- 4 # a typical small experiment
changed_genes <- 300 # about 5% of the genes that yeast expresses
log2_fold_changes <- c(0.3, 1.2) # from barely detectable to plain
least_mean_count <- 5 # the usual filter

# Gene ids are in the first column.
read_counts <- function(path) {
  if (!file.exists(path)) stop(path, " does not exist\n", usage, call. = FALSE)
  counts <- as.matrix(read.csv(path, row.names = 1))
  if (!is.numeric(counts) || anyNA(counts) || any(counts < 0 | counts != round(counts))) {
    stop(path, ": every cell after the first column must be a raw count", call. = FALSE)
  }
  counts <- counts[rowMeans(counts) > least_mean_count, , drop = FALSE]
  if (ncol(counts) < 2 * group_size || nrow(counts) <= changed_genes) {
    stop(path, ": give at least ", 2 * group_size, " samples and more than ", changed_genes,
      " expressed genes",
      call. = FALSE
    )
  }
  counts
}

# Lowers each of `genes` in one of the two groups, by binomial thinning.
thin <- function(counts, genes, group) {
  for (gene in genes) {
    lowered <- group == sample(levels(group), 1)
    kept <- 2^-runif(1, log2_fold_changes[1], log2_fold_changes[2])
    counts[gene, lowered] <- rbinom(group_size, counts[gene, lowered], kept)
  }
  counts
}

analyse_split <- function(counts, library_sizes) {
  group <- gl(2, group_size)
  samples <- sample.int(ncol(counts), length(group))
  genes <- sample.int(nrow(counts), changed_genes)
  model <- model.matrix(~group)
  thinned <- thin(counts[, samples], genes, group)
  weighted <- limma::voom(thinned, model, lib.size = library_sizes[samples])
  tests <- limma::eBayes(limma::lmFit(weighted, model))
  signal <- replace(logical(nrow(counts)), genes, TRUE)
  data.frame(p = tests$p.value[, "group2"], AveExpr = tests$Amean, signal)
}

words <- commandArgs(trailingOnly = TRUE)
if (length(words) != 3 || !grepl("^[1-9][0-9]*$", words[2])) stop(usage, call. = FALSE)
counts <- read_counts(words[1])
# From the counts before thinning, so that the signal does not bias the nulls.
library_sizes <- colSums(counts) * edgeR::calcNormFactors(counts)

out <- file(words[3], "w")
for (run in seq_len(as.integer(words[2]))) {
  set.seed(run)
  rows <- cbind(run, analyse_split(counts, library_sizes))
  write.table(rows, out, sep = ",", quote = FALSE, row.names = FALSE, col.names = run == 1)
}
close(out)
