# Complete tables with mice, and write the seconds that each took.
#   Rscript mice.R FOLDER TABLES [cluster=COLUMN] [ordered=COLUMN] [survival=TIME,EVENT]
# FOLDER holds 0.csv, 1.csv, ...; each gets a NUMBER.long.csv beside it.
suppressMessages(library(mice))
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
pairs <- strsplit(arguments[-(1:2)], "=")
options <- setNames(lapply(pairs, function(p) strsplit(p[2], ",")[[1]]), sapply(pairs, `[`, 1))

complete_one <- function(data, seed) {
  for (name in names(data)) {
    if (length(unique(na.omit(data[[name]]))) == 2) data[[name]] <- factor(data[[name]])
  }
  for (name in options$ordered) data[[name]] <- ordered(data[[name]])
  if (!is.null(options$survival)) {  # White and Royston's predictor.
    times <- data.frame(t = data[[options$survival[1]]], d = data[[options$survival[2]]] == 1)
    data$hazard <- nelsonaalen(times, t, d)
  }
  method <- make.method(data)
  predictors <- make.predictorMatrix(data)
  if (!is.null(options$cluster)) {  # A random intercept, and the other columns' cluster means.
    data[[options$cluster]] <- as.integer(factor(data[[options$cluster]]))
    method[method == "pmm"] <- "2l.pan"
    varies <- sapply(data, function(x) {
      is.numeric(x) && sd(ave(x, data[[options$cluster]], FUN = function(v) mean(v, na.rm = TRUE)),
                          na.rm = TRUE) > 0 && anyNA(x)
    })
    predictors[, varies] <- 3 * predictors[, varies]
    predictors[, options$cluster] <- -2
    predictors[options$cluster, ] <- 0
  }
  sweeps <- if (sum(method != "") == 1) 1 else 5  # With one incomplete column, one is exact.
  drawn <- mice(data, m = as.integer(arguments[2]), method = method, predictorMatrix = predictors,
                maxit = sweeps, seed = seed, printFlag = FALSE)
  complete(drawn, "long")
}

seconds <- c()
for (number in seq_along(list.files(folder, "^[0-9]+[.]csv$")) - 1) {
  data <- read.csv(file.path(folder, paste0(number, ".csv")), stringsAsFactors = TRUE, na.strings = "")
  took <- system.time(long <- suppressWarnings(complete_one(data, number)), gcFirst = FALSE)
  seconds <- c(seconds, took[["user.self"]] + took[["sys.self"]])
  write.csv(long, file.path(folder, paste0(number, ".long.csv")), row.names = FALSE)
}
writeLines(format(seconds), file.path(folder, "seconds.txt"))
