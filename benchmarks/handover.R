# Read draws as the manual says, and write what R makes of them.
#   Rscript handover.R FOLDER FORMULA
suppressMessages(library(mice))
arguments <- commandArgs(trailingOnly = TRUE)
inside <- function(name) file.path(arguments[1], name)
imp <- suppressWarnings(as.mids(readRDS(inside("long.rds"))))
fits <- lapply(complete(imp, "all"), function(table) lm(as.formula(arguments[2]), table))
write.csv(summary(pool(fits)), inside("pooled.csv"), row.names = FALSE)

first <- complete(imp, 1)
plain <- lapply(first, function(x) if (is.factor(x)) as.character(x) else as.numeric(x))
write.csv(as.data.frame(plain), inside("first.csv"), row.names = FALSE, fileEncoding = "UTF-8")
described <- sapply(first, function(x) {
  paste(c(class(x)[1], attr(x, "tzone"), if (is.ordered(x)) paste(levels(x), collapse = " < ")), collapse = ", ")
})
writeLines(described, inside("classes.txt"))
