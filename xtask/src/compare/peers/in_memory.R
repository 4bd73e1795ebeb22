# Times one job in R. The arguments and the output are those of in_memory.py.

arguments <- commandArgs(trailingOnly = TRUE)
job <- strsplit(arguments[1], ":")[[1]]
doubles <- readBin(arguments[2], "double", file.size(arguments[2]) / 8)
columns <- matrix(doubles, ncol = as.integer(arguments[3]))
first <- columns[, 1]

# A job that takes longer than this many seconds runs once.
long <- 3
now <- function() as.numeric(Sys.time())

report <- function(package, label, call, answer) {
  if (!suppressMessages(require(package, character.only = TRUE, quietly = TRUE))) {
    stop("R lacks the package ", package, "; docs/performance.md says how to install it")
  }
  deadline <- now() + as.numeric(arguments[4])
  times <- c()
  repeat {
    start <- now()
    result <- call()
    times <- c(times, now() - start)
    if (min(times) > long || (length(times) > 1 && now() > deadline)) break
  }
  name <- paste0("R ", label, " (", package, " ", packageDescription(package)$Version, ")")
  cat(sprintf("%s\t%.17g\t%.17g\n", name, min(times), answer(result)))
}

regression <- function(model, logistic) {
  weights <- columns[, 2]
  x <- columns[, -(1:2)]
  frame <- data.frame(y = first, x)
  family <- if (logistic) binomial() else Gamma("log")
  error <- function(means) sum((first - means)^2)
  fitted_error <- function(fit) error(fit$fitted.values)
  smooths <- reformulate(sprintf("s(%s, bs = 'ps', k = 10)", names(frame)[-1]), "y")
  switch(model,
    GLM = report("stats", "glm.fit", function() glm.fit(cbind(1, x), first, weights, family = family), fitted_error),
    GAM = {
      report("mgcv", "gam", function() mgcv::gam(smooths, family, frame, weights, method = "REML"), fitted_error)
      discrete <- function() mgcv::bam(smooths, family, frame, weights, discrete = TRUE)
      report("mgcv", "bam, discrete", discrete, fitted_error)
    },
    lasso = report(
      "glmnet", "glmnet",
      # By name, the family takes glmnet's compiled path.
      function() glmnet::glmnet(x, first, if (logistic) "binomial" else family, weights, lambda = 0.1 * 0.9^(0:49)),
      function(fit) error(predict(fit, x, s = min(fit$lambda), type = "response"))
    )
  )
}

switch(job[1],
  bh = report("stats", "p.adjust", function() p.adjust(first, "BH"), sum),
  qvalue = {
    report("qvalue", "qvalue", function() qvalue(first)$qvalues, sum)
    report("qvalue", "qvalue, no lfdr", function() qvalue(first, lfdr.out = FALSE)$qvalues, sum)
  },
  convex = report("limma", "convest", function() convest(first), identity),
  # Weights that are not whole numbers draw a warning from the binomial family.
  suppressWarnings(regression(job[1], job[2] == "logistic"))
)
