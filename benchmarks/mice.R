# Complete tables with mice, and write the seconds that each took.
#   Rscript mice.R FOLDER TABLES [OPTION=A,B ...]
# FOLDER holds 0.csv, 1.csv, ...; each gets a NUMBER.long.csv beside it. The options are:
#   factor=, ordered=, log=   columns to read so      method=   in place of pmm
#   all=METHOD                for every column        by=       impute each level apart
#   survival=TIME,EVENT       add the hazard          add=COLUMN,TERMS   to its formula
#   cluster=, slope=          a two-level model       square=X,OUTCOME   the method "quadratic"
#   wide=SUBJECT,VISIT,Y      a row for each subject
suppressMessages(library(mice))
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
count <- as.integer(arguments[2])
pairs <- strsplit(arguments[-(1:2)], "=")
options <- setNames(lapply(pairs, function(p) strsplit(p[2], ",")[[1]]), sapply(pairs, `[`, 1))

run_mice <- function(data, seed) {
  method <- make.method(data)
  predictors <- make.predictorMatrix(data)
  sweeps <- if (sum(method != "") == 1) 1 else 5  # With one incomplete column, one is exact.
  settings <- list()
  if (!is.null(options$method)) method[method == "pmm"] <- options$method
  if (!is.null(options$all)) method[method != ""] <- options$all
  if (!is.null(options$cluster)) {  # A random intercept, and the other columns' cluster means.
    data[[options$cluster]] <- as.integer(factor(data[[options$cluster]]))
    method[method == "pmm"] <- "2l.pan"
    varies <- sapply(data, function(x) {
      is.numeric(x) && sd(ave(x, data[[options$cluster]], FUN = function(v) mean(v, na.rm = TRUE)),
                          na.rm = TRUE) > 0 && anyNA(x)
    })
    predictors[, varies] <- 3 * predictors[, varies]
    predictors[, options$slope] <- 2
    predictors[, options$cluster] <- -2
    predictors[options$cluster, ] <- 0
    settings[c("remove.collinear", "eps")] <- list(FALSE, 0)  # Or nested codes would be dropped.
  }
  if (!is.null(options$square)) {
    x <- options$square[1]
    data$square <- data[[x]]^2
    method <- c(replace(method, x, "quadratic"), square = paste0("~I(", x, "^2)"))
    predictors <- make.predictorMatrix(data)
    predictors[x, "square"] <- 0
    settings$quad.outcome <- options$square[2]
  }
  if (is.null(options$add)) {
    settings$predictorMatrix <- predictors
  } else {
    settings$formulas <- make.formulas(data)
    for (each in options[names(options) == "add"]) {
      settings$formulas[[each[1]]] <- update(settings$formulas[[each[1]]], paste("~ . +", each[2]))
    }
  }
  fixed <- list(data, m = count, method = method, maxit = sweeps, seed = seed, printFlag = FALSE)
  complete(do.call(mice, c(fixed, settings)), "all")
}

in_parts <- function(data, seed) {
  key <- data[[options$by]]
  parts <- lapply(split(data[names(data) != options$by], key), run_mice, seed)
  lapply(seq_len(count), function(k) {
    replace(data, names(data) != options$by, unsplit(lapply(parts, `[[`, k), key))
  })
}

in_wide_form <- function(data, seed) {  # The rows are sorted by subject and visit.
  y <- options$wide[3]
  visits <- split(data[[y]], data[[options$wide[2]]])
  traits <- data[!duplicated(data[[options$wide[1]]]), !names(data) %in% options$wide, drop = FALSE]
  lapply(run_mice(data.frame(visits, traits), seed), function(wide) {
    data[[y]] <- unsplit(as.list(wide[seq_along(visits)]), data[[options$wide[2]]])
    data
  })
}

complete_one <- function(data, seed) {
  for (name in names(data)) {
    is_factor <- length(unique(na.omit(data[[name]]))) == 2 || name %in% options$factor
    if (is_factor) data[[name]] <- factor(data[[name]])
  }
  for (name in options$ordered) data[[name]] <- ordered(data[[name]])
  for (name in options$log) data[[name]] <- log(data[[name]])
  if (!is.null(options$survival)) {  # White and Royston's predictor.
    times <- data.frame(t = data[[options$survival[1]]], d = data[[options$survival[2]]] == 1)
    data$hazard <- nelsonaalen(times, t, d)
  }
  run <- if (!is.null(options$by)) in_parts else if (!is.null(options$wide)) in_wide_form else run_mice
  long <- do.call(rbind, unname(run(data, seed)))
  for (name in options$log) long[[name]] <- exp(long[[name]])
  cbind(.imp = rep(seq_len(count), each = nrow(data)), long)
}

seconds <- c()
for (number in seq_along(list.files(folder, "^[0-9]+[.]csv$")) - 1) {
  data <- read.csv(file.path(folder, paste0(number, ".csv")), stringsAsFactors = TRUE, na.strings = "")
  took <- system.time(long <- suppressWarnings(complete_one(data, number)), gcFirst = FALSE)
  seconds <- c(seconds, took[["user.self"]] + took[["sys.self"]])
  write.csv(long, file.path(folder, paste0(number, ".long.csv")), row.names = FALSE)
}
writeLines(format(seconds), file.path(folder, "seconds.txt"))
