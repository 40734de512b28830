# Fill each CSV file named on the command line with missForest's defaults, on one thread.
# Beside FILE it writes FILE.filled, and FILE.seconds for the call alone.
suppressMessages(library(missForest))
invisible(missForest(prodNA(iris), num.threads = 1))
for (file in commandArgs(trailingOnly = TRUE)) {
  table <- read.csv(file, stringsAsFactors = TRUE, na.strings = "")
  set.seed(0)
  seconds <- system.time(filled <- suppressWarnings(missForest(table, num.threads = 1))$ximp)
  write.csv(filled, paste0(file, ".filled"), row.names = FALSE)
  writeLines(format(seconds[["elapsed"]]), paste0(file, ".seconds"))
}
