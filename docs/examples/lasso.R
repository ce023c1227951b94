# An outside selector: the features of a tuned lasso, the largest standardised weight first.
task <- read.csv(commandArgs(trailingOnly = TRUE)[1], check.names = FALSE)
x <- scale(as.matrix(task[-(1:2)]))
set.seed(1)
fit <- glmnet::cv.glmnet(x, factor(task$label), family = "binomial", nfolds = 5)
weights <- coef(fit, s = "lambda.min")[-1, 1]
writeLines(names(sort(abs(weights[weights != 0]), decreasing = TRUE)))
