# Writes the numbers that test_pooling.py compares with. Last run with mice 3.19.0:
#   Rscript tests/pooling.R > tests/pooling.csv
suppressMessages({library(mice); library(survival)})
i <- 1:40
tables <- lapply(1:5, function(k) data.frame(
  x = sin(i), g = i %% 3, y = cos(2 * i) + (i %% 3) / 3 + (i %% 2) * sin(i * (k + 1.5)),
  event = 1 * (i %% 4 > 0), site = i %/% 5, f = factor(i %% 3)))
each <- function(analysis) as.mira(lapply(tables, analysis))
say <- function(name, numbers) cat(sprintf("%s,%.12g\n", name, unlist(numbers)), sep = "")
pooled <- function(fits, ...) {
  p <- pool(fits, ...)$pooled
  c(p$estimate, sqrt(p$t), p$df, p$fmi)
}
scalar <- function(pairs, n, back = identity) {
  p <- pool.scalar(pairs[1, ], pairs[2, ], n = n, k = 0)
  c(back(p$qbar + c(0, -1, 1) * qt(0.975, p$df) * sqrt(p$t)), sqrt(p$t), p$df)
}

linear <- each(function(t) lm(y ~ f + x, t))
logistic <- each(function(t) glm(event ~ y + x + site, binomial, t, epsilon = 1e-14))
nested <- list(
  linear = list(linear, each(function(t) lm(y ~ x, t))),
  logistic = list(logistic, each(function(t) glm(event ~ site, binomial, t, epsilon = 1e-14))),
  poisson = list(each(function(t) glm(site ~ y + x, poisson, t, epsilon = 1e-14)), each(function(t) glm(site ~ x, poisson, t, epsilon = 1e-14))))
for (name in names(nested)) {
  say(paste("D2", name), D2(nested[[name]][[1]], nested[[name]][[2]])$result)
  say(paste("D3", name), D3(nested[[name]][[1]], nested[[name]][[2]])$result)
}
say("linear", pooled(linear))
say("cox", pooled(each(function(t) coxph(Surv(exp(y), event) ~ x + g, t))))
say("clustered cox", pooled(each(function(t) coxph(Surv(exp(y), event) ~ x + g, t, cluster = site)), dfcom = 8))
say("plain", pool.r.squared(linear))
say("adjusted", pool.r.squared(linear, adjusted = TRUE))
delta <- function(value, gradient, fit) c(value, gradient %*% vcov(fit) %*% gradient)
say("difference", scalar(sapply(linear$analyses, function(f) delta(coef(f)[3] - coef(f)[2], c(0, -1, 1, 0), f)), 36))
say("ratio", scalar(sapply(linear$analyses, function(f) {
  b <- coef(f)
  delta(b[2] / b[3], c(0, 1 / b[3], -b[2] / b[3]^2, 0), f)
}), 36))
at <- function(f) with(predict(f, data.frame(x = 0.5, f = "2", y = 1, site = 3), se.fit = TRUE), c(fit, se.fit^2))
say("mean", scalar(sapply(linear$analyses, at), 36))
say("probability", scalar(sapply(logistic$analyses, at), 36, plogis))
